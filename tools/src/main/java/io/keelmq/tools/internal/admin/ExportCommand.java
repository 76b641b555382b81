package io.keelmq.tools.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.client.BrokerInfo;
import io.keelmq.client.KeelException;
import io.keelmq.message.internal.Names;
import io.keelmq.tools.internal.ProgressLine;
import io.keelmq.tools.internal.StopSignal;
import io.keelmq.tools.internal.ToolException;
import io.keelmq.tools.internal.Units;
import io.keelmq.tools.internal.UsageException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Implements {@code admin.sh export}, which writes a topic's messages as JSON Lines. */
@Command(
        name = "export",
        description =
                "Write a topic's messages as JSON Lines, oldest first, for import. Delayed and uncommitted messages are left out.",
        sortOptions = false,
        footerHeading = "%nExamples:%n",
        footer = {
            "  admin.sh export --topic orders --file orders.jsonl",
            "  admin.sh export --topic orders --since 1h | gzip > orders.jsonl.gz"
        })
final class ExportCommand extends AdminSubcommand implements Callable<Integer> {
    @Option(
            names = {"-t", "--topic"},
            required = true,
            paramLabel = "TOPIC",
            description = "The topic to read.")
    String topic = "";

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "The output file, which appears only once it is complete. Default: standard output.")
    @Nullable
    Path file;

    @Mixin
    final TimeRange range = new TimeRange();

    @Mixin
    final Confirmation confirmation = new Confirmation();

    @Override
    public Integer call() throws IOException {
        UsageException.check(Names.topicProblem(topic));
        long count;
        try (StopSignal stop = new StopSignal()) { // delays the exit until a partial file is deleted
            try {
                count = file == null ? write(admin.terminal().out()) : writeFile(file);
            } catch (ToolException e) {
                if (!stop.isRaised()) {
                    throw e;
                }
                admin.terminal().note("error: " + e.getMessage());
                return 1;
            }
        }
        if (!admin.terminal().out().checkError()) {
            admin.terminal().note("Exported " + Units.count(count, "message") + " of " + topic + ".");
            if (hasDelayedMessages()) {
                admin.terminal()
                        .note("warning: left out delayed messages that are not due yet; 'timer list --topic " + topic
                                + "' shows them");
            }
        }
        return 0;
    }

    private boolean hasDelayedMessages() throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            for (BrokerInfo broker : operations.brokersOf(topic)) {
                try {
                    if (!operations
                            .call(broker, "timers", Map.of("topic", topic, "limit", "1"))
                            .getJSONArray("timers")
                            .isEmpty()) {
                        return true;
                    }
                } catch (KeelException e) {
                    if (!OperationsCaller.isNotApplicable(e)) { // RocketMQ cannot list its delayed messages
                        throw e;
                    }
                }
            }
            return false;
        }
    }

    private long writeFile(Path target) throws IOException {
        if (Files.exists(target) && !Files.isRegularFile(target)) {
            throw new ToolException(target + " is not a regular file; leave --file out, and redirect the output");
        }
        if (Files.exists(target)) {
            confirmation.ask(admin.terminal(), "overwrite " + target);
        }
        Path temporary = Files.createFile(target.resolveSibling(
                target.getFileName() + "." + ProcessHandle.current().pid() + ".part"));
        try {
            long count;
            try (PrintStream out = new PrintStream(
                    new BufferedOutputStream(Files.newOutputStream(temporary), 1 << 16), false, UTF_8)) {
                count = write(out);
                if (out.checkError()) {
                    throw new ToolException(target + " could not be written; the disk may be full");
                }
            }
            Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
            return count;
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    private long write(PrintStream out) throws IOException {
        try (ProgressLine progress = new ProgressLine(admin.terminal())) {
            return range.print(
                    admin,
                    topic,
                    out,
                    MessageFormat::exported,
                    Long.MAX_VALUE,
                    done -> progress.update(done, () -> "exporting " + topic));
        }
    }
}
