package io.keelmq.tools.internal.admin;

import io.keelmq.client.Admin;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.message.internal.Names;
import io.keelmq.tools.internal.StopSignal;
import io.keelmq.tools.internal.Terminal;
import io.keelmq.tools.internal.ToolException;
import io.keelmq.tools.internal.UsageException;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Implements {@code admin.sh consume}, which prints a topic's messages and optionally commits a group's offsets. */
@Command(
        name = "consume",
        description = "Print a topic's messages, oldest first, one a line.",
        sortOptions = false,
        footerHeading = "%nExamples:%n",
        footer = {
            "  admin.sh consume --topic orders",
            "  admin.sh consume --topic orders --from latest --follow",
            "  admin.sh consume --topic orders --group audit --tag 'paid || lost' --json"
        })
final class ConsumeCommand extends AdminSubcommand implements Callable<Integer> {
    enum From {
        EARLIEST,
        LATEST
    }

    @Option(
            names = {"-t", "--topic"},
            required = true,
            paramLabel = "TOPIC",
            description = "The topic to read.")
    String topic = "";

    @Option(
            names = {"-g", "--group"},
            paramLabel = "GROUP",
            description =
                    "Resume where this group stopped, and commit what is printed. Without it nothing is committed.")
    @Nullable
    String group;

    @Option(
            names = "--tag",
            paramLabel = "EXPR",
            description = "Only messages with one of these tags, as in 'paid || lost'.")
    String tags = Subscription.ALL;

    @Option(
            names = "--from",
            paramLabel = "earliest|latest",
            description = "Where to start, unless the group has read the topic before. Default: earliest.")
    From from = From.EARLIEST;

    @Option(names = "--count", paramLabel = "N", description = "Stop after this many messages.")
    long count = Long.MAX_VALUE;

    @Option(
            names = {"-f", "--follow"},
            description = "Keep waiting for new messages, until Ctrl-C.")
    boolean follow;

    @Option(names = "--json", description = "Print each message whole, as one JSON object.")
    boolean json;

    @Override
    public Integer call() throws IOException {
        UsageException.check(Names.topicProblem(topic));
        UsageException.check(Optional.ofNullable(group).flatMap(Names::groupProblem));
        UsageException.checkRange("--count", count, 1, Long.MAX_VALUE);
        Terminal terminal = admin.terminal();
        try (var stop = new StopSignal();
                Admin client = admin.admin()) {
            var cursors = new TopicCursors(client, topic, group);
            if (!cursors.open(from == From.LATEST)) {
                if (!follow) {
                    throw new ToolException("topic " + topic + " does not exist; 'topic list' shows those that do");
                }
                terminal.note("Topic " + topic + " does not exist yet; waiting for it.");
            }
            var printer = new MessagePrinter(
                    terminal.out(),
                    json ? MessageFormat::json : MessageFormat::text,
                    message -> true,
                    count,
                    cursors,
                    stop);
            var reader = new TopicReader(client.queueClient(), group, tags, cursors, printer, terminal::note);
            reader.read(follow);
            if (printer.printed() == 0 && !follow) {
                terminal.note("No messages to read in " + topic + "; --follow waits for some.");
            }
        }
        return 0;
    }
}
