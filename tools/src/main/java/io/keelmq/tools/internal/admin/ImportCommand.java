package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.Admin;
import io.keelmq.client.KeelException;
import io.keelmq.client.QueueClient;
import io.keelmq.client.QueueId;
import io.keelmq.message.internal.Names;
import io.keelmq.tools.internal.ProgressLine;
import io.keelmq.tools.internal.StopSignal;
import io.keelmq.tools.internal.ToolException;
import io.keelmq.tools.internal.Units;
import io.keelmq.tools.internal.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Implements {@code admin.sh import}, which sends the messages of an export. Each line goes to the queue that it names,
 * so the order within each queue is kept.
 */
@Command(
        name = "import",
        description = "Send the messages of an export, with their ids, keys and properties.",
        sortOptions = false,
        footerHeading = "%nExamples:%n",
        footer = {
            "  admin.sh import --file orders.jsonl",
            "  admin.sh import --topic orders-copy --from-line 1043 < orders.jsonl"
        })
final class ImportCommand extends AdminSubcommand implements Callable<Integer> {
    /** The largest body, with every byte escaped. */
    private static final int MAX_LINE_BYTES = 32 << 20;

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "Default: standard input.")
    @Nullable
    Path file;

    @Option(
            names = {"-t", "--topic"},
            paramLabel = "TOPIC",
            description = "Default: the topic that each line names.")
    @Nullable
    String topic;

    @Option(
            names = "--from-line",
            paramLabel = "N",
            description = "Skip the lines before this one, to resume after a failure.")
    long fromLine = 1;

    @Option(names = "--skip-lines", paramLabel = "N", split = ",", description = "Skip these lines too.")
    Set<Long> skipped = new HashSet<>();

    @Mixin
    final JsonOption json = new JsonOption();

    private final Map<String, List<QueueId>> routes = new HashMap<>();
    private final Set<String> warnedTopics = new HashSet<>();
    private long sent;

    @Override
    public Integer call() throws IOException {
        UsageException.check(Optional.ofNullable(topic).flatMap(Names::topicProblem));
        UsageException.checkRange("--from-line", fromLine, 1, Long.MAX_VALUE);
        try (InputStream in = file == null ? admin.terminal().in() : Files.newInputStream(file);
                StopSignal stop = new StopSignal();
                Admin client = admin.admin();
                ProgressLine progress = new ProgressLine(admin.terminal())) {
            InputLines lines = new InputLines(in, MAX_LINE_BYTES);
            SendPipeline pipeline = new SendPipeline(client.queueClient(), "line", (number, receipt) -> sent++);
            String problem = sendAll(lines, client.queueClient(), pipeline, stop, progress);
            pipeline.drain();
            String failure = pipeline.failure();
            if (failure != null || problem != null) {
                String report = failure != null
                        ? report(failure, pipeline.failedNumber(), pipeline)
                        : report(String.valueOf(problem), lines.number(), pipeline);
                if (stop.isRaised()) {
                    admin.terminal().note("error: " + report); // the process may end before an exception is printed
                    return 1;
                }
                throw new ToolException(report);
            }
        }
        admin.terminal()
                .out()
                .println(
                        json.on
                                ? JSONObject.of("imported", sent).toString()
                                : "Imported " + Units.count(sent, "message") + ".");
        return 0;
    }

    /** Returns why the import stopped at the last line read, which was not sent; null at the end of the input. */
    private @Nullable String sendAll(
            InputLines lines, QueueClient sender, SendPipeline pipeline, StopSignal stop, ProgressLine progress) {
        try {
            for (String text = lines.next(); text != null && pipeline.failure() == null; text = lines.next()) {
                if (stop.isRaised()) {
                    return "interrupted at line " + lines.number();
                }
                if (lines.number() >= fromLine && !skipped.contains(lines.number())) {
                    ImportedLine line = ImportedLine.parse(text);
                    pipeline.send(lines.number(), queueOf(sender, line), line.message());
                    progress.update(() -> "imported " + Units.count(sent, "message"));
                }
            }
            return null;
        } catch (IllegalArgumentException | KeelException e) {
            return "line " + lines.number() + " was not sent: " + e.getMessage();
        } catch (IOException e) {
            return String.valueOf(e.getMessage());
        }
    }

    private QueueId queueOf(QueueClient sender, ImportedLine line) {
        String name = topic != null ? topic : line.topic();
        if (name == null || (topic == null && Names.isSystemTopic(name))) {
            throw new IllegalArgumentException(
                    "it names " + (name == null ? "no topic" : "a system topic") + "; give --topic");
        }
        List<QueueId> queues = routes.get(name);
        if (queues == null) {
            queues = sender.writableQueues(name);
            routes.put(name, queues);
        }
        if (line.queue() >= queues.size() && warnedTopics.add(name)) {
            admin.terminal()
                    .note("warning: topic " + name + " has only " + Units.count(queues.size(), "queue")
                            + ", so several of the export's queues share one; each keeps its order");
        }
        return queues.get(Math.max(0, line.queue()) % queues.size());
    }

    private String report(String cause, long line, SendPipeline pipeline) {
        List<Long> sentAfterFailure = pipeline.storedAfterFailure();
        String skip = Stream.concat(skipped.stream(), sentAfterFailure.stream())
                .filter(each -> each > line)
                .sorted()
                .map(String::valueOf)
                .collect(Collectors.joining(","));
        return cause + "; sent before it: " + Units.count(pipeline.storedBeforeFailure(), "message")
                + "; sent after it: "
                + (sentAfterFailure.isEmpty() ? "none" : "the lines " + sentAfterFailure) + "; go on with --from-line "
                + line + (skip.isEmpty() ? "" : " --skip-lines " + skip);
    }
}
