package io.keelmq.tools.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.client.Admin;
import io.keelmq.client.Message;
import io.keelmq.client.QueueId;
import io.keelmq.client.RawMessage;
import io.keelmq.client.SendResult;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.tools.internal.ProgressLine;
import io.keelmq.tools.internal.Terminal;
import io.keelmq.tools.internal.ToolException;
import io.keelmq.tools.internal.Units;
import io.keelmq.tools.internal.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Implements {@code admin.sh send}, which sends arguments or input lines as messages. All go to one queue, so they stay
 * in order.
 */
@Command(
        name = "send",
        description = "Send each TEXT, or each line of a file or of standard input, as a message.",
        sortOptions = false,
        footerHeading = "%nExamples:%n",
        footer = {
            "  admin.sh send --topic orders 'first' 'second'",
            "  admin.sh send --topic orders --tag paid --key 1042 --property shop=eu 'hi'",
            "  admin.sh send --topic orders < orders.txt"
        })
final class SendCommand extends AdminSubcommand implements Callable<Integer> {
    @Option(
            names = {"-t", "--topic"},
            required = true,
            paramLabel = "TOPIC",
            description = "Created by the first message, if the broker allows that.")
    String topic = "";

    @Option(names = "--tag", paramLabel = "TAG", description = "The tag, which consumers filter by.")
    @Nullable
    String tag;

    @Option(
            names = {"-k", "--key"},
            paramLabel = "KEY",
            description = "A key to find the messages by. May be repeated.")
    List<String> keys = new ArrayList<>();

    @Option(
            names = {"-p", "--property"},
            paramLabel = "NAME=VALUE",
            description = "May be repeated.")
    Map<String, String> properties = new LinkedHashMap<>();

    @Option(
            names = "--queue",
            paramLabel = "ID",
            description = "Default: the queue that the first key picks, or any one.")
    @Nullable
    Integer queueId;

    @Option(names = "--delay", paramLabel = "TIME", description = "Deliver after this time, such as 30s or 2h.")
    @Nullable
    String delay;

    @Option(
            names = "--ttl",
            paramLabel = "TIME",
            description = "Do not deliver once it has been in its queue this long.")
    @Nullable
    String timeToLive;

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "Send each line of this file.")
    @Nullable
    Path file;

    @Option(names = "--body-file", paramLabel = "FILE", description = "Send this file as one message, byte for byte.")
    @Nullable
    Path bodyFile;

    @Option(names = "--json", description = "Print one JSON object for each message, instead of the summary.")
    boolean json;

    @Parameters(paramLabel = "TEXT", description = "A message body. Put -- before one that starts with a dash.")
    List<String> texts = new ArrayList<>();

    private long sent;
    private @Nullable SendResult last;

    @Override
    public Integer call() throws IOException {
        UsageException.check(Names.topicProblem(topic));
        Map<String, String> all = allProperties();
        texts.forEach(text -> checkText("TEXT", text));
        if ((texts.isEmpty() ? 0 : 1)
                        + Stream.of(file, bodyFile).filter(Objects::nonNull).count()
                > 1) {
            throw new UsageException("give only one of TEXT, --file and --body-file");
        }
        List<byte[]> bodies = bodyFile != null
                ? List.of(readBody(bodyFile))
                : texts.stream().map(text -> text.getBytes(UTF_8)).toList();
        try (InputStream in = file == null ? admin.terminal().in() : Files.newInputStream(file);
                Admin client = admin.admin()) {
            QueueId queue = choose(client.queueClient().writableQueues(topic));
            String noun = bodies.isEmpty() ? "line" : "message";
            SendPipeline pipeline = new SendPipeline(
                    client.queueClient(), noun, (number, receipt) -> onStored(noun + " " + number, receipt));
            BiConsumer<Long, byte[]> send = (number, body) -> pipeline.send(number, queue, RawMessage.of(body, all));
            String inputProblem = bodies.isEmpty() ? sendLines(in, send, pipeline) : null;
            for (int i = 0; i < bodies.size(); i++) {
                send.accept(i + 1L, bodies.get(i));
            }
            pipeline.drain();
            String problem = pipeline.failure() != null ? pipeline.failure() : inputProblem;
            if (problem != null) {
                throw new ToolException(problem + "; " + describeOthers(pipeline));
            }
        }
        printSummary();
        return 0;
    }

    private static byte[] readBody(Path path) throws IOException {
        try (InputStream in = Files.newInputStream(path)) {
            byte[] body = in.readNBytes(Message.MAX_BODY_BYTES + 1);
            if (body.length == 0 || body.length > Message.MAX_BODY_BYTES) {
                throw new ToolException(path + " is empty, or larger than a message can be");
            }
            return body;
        }
    }

    private Map<String, String> allProperties() {
        Map<String, String> all = new LinkedHashMap<>(properties);
        if (delay != null) {
            all.put(
                    PropertyName.TIMER_DELAY_MS.text(),
                    Long.toString(Units.parseDuration("--delay", delay).toMillis()));
        }
        if (timeToLive != null) {
            all.put(
                    PropertyName.TIME_TO_LIVE.text(),
                    Long.toString(Units.parseDuration("--ttl", timeToLive).toMillis()));
        }
        if (tag != null) {
            if (tag.contains("||")) {
                throw new UsageException("a message has one tag, so --tag cannot contain ||");
            }
            all.put(PropertyName.TAGS.text(), tag.strip()); // tag expressions are stripped too
        }
        if (keys.stream().anyMatch(key -> key.isEmpty() || key.contains(" "))) {
            throw new UsageException("a key cannot be empty or contain a space; repeat --key for several");
        }
        if (!keys.isEmpty()) {
            all.put(PropertyName.KEYS.text(), String.join(" ", keys));
        }
        all.forEach((name, value) -> {
            checkText("a property's name", name);
            checkText("the value of " + name, value);
        });
        try {
            UsageException.checkRange(
                    "the bytes of the properties",
                    PropertyBuffer.encode(all).getBytes(UTF_8).length,
                    0,
                    Short.MAX_VALUE - 64);
        } catch (IllegalArgumentException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
        return all;
    }

    private static void checkText(String what, String text) {
        if (text.isEmpty()) {
            throw new UsageException(what + " cannot be empty");
        }
        if (text.indexOf(0xFFFD) >= 0) { // the JVM replaces undecodable bytes in arguments with U+FFFD
            throw new UsageException(
                    what + " is not text in this locale's encoding; use a UTF-8 locale, or standard input");
        }
    }

    private QueueId choose(List<QueueId> queues) {
        if (queueId == null) {
            int pick = keys.isEmpty() ? new Random().nextInt() : keys.get(0).hashCode();
            return queues.get(Math.abs(pick % queues.size()));
        }
        int id = queueId;
        int highest = queues.stream().mapToInt(QueueId::index).max().orElseThrow();
        return queues.stream()
                .filter(queue -> queue.index() == id)
                .findFirst()
                .orElseThrow(
                        () -> new ToolException("topic " + topic + " has no queue " + id + ", only 0 to " + highest));
    }

    /** Returns the problem with the input; null if there is none. */
    private @Nullable String sendLines(InputStream in, BiConsumer<Long, byte[]> send, SendPipeline pipeline) {
        Terminal terminal = admin.terminal();
        boolean typed = file == null && terminal.inIsTty();
        if (typed) {
            terminal.note("Type one message a line; Ctrl-D ends.");
        }
        try (var progress = new ProgressLine(terminal)) {
            InputLines lines = new InputLines(in);
            for (String line; pipeline.failure() == null && (line = lines.next()) != null; ) {
                send.accept(lines.number(), line.getBytes(UTF_8));
                if (!lines.hasInputReady()) { // prints the results now, because the next line may come much later
                    pipeline.drain();
                }
                if (!typed && !json) {
                    progress.update(() -> "sent " + Units.count(sent, "message"));
                }
            }
            return null;
        } catch (IOException e) {
            return String.valueOf(e.getMessage());
        }
    }

    private static String describeOthers(SendPipeline pipeline) {
        long before = pipeline.storedBeforeFailure();
        return (before == 0 ? "nothing was sent before it" : "sent before it: " + Units.count(before, "message"))
                + (pipeline.storedAfterFailure().isEmpty() ? "" : "; sent after it: " + pipeline.storedAfterFailure());
    }

    private void onStored(String which, SendResult receipt) {
        sent++;
        last = receipt;
        if (!receipt.isConfirmed()) {
            admin.terminal()
                    .note("warning: " + which
                            + " is stored, but the broker's disk or replica did not confirm it in time");
        }
        if (json) {
            admin.terminal().out().println(MessageFormat.json(receipt));
            admin.terminal().out().flush();
        }
    }

    private void printSummary() {
        if (last == null) {
            admin.terminal().note("The input has no text, so nothing was sent.");
        } else if (!json) {
            admin.terminal()
                    .out()
                    .println("Sent " + Units.count(sent, "message") + " to " + MessageFormat.describe(last.queue())
                            + (sent == 1 ? ", at offset " : ", the last at offset ") + last.offset() + ".");
        }
    }
}
