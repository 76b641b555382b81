package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.Admin;
import io.keelmq.client.QueueId;
import io.keelmq.client.ReceivedMessage;
import io.keelmq.message.internal.Names;
import io.keelmq.tools.internal.Times;
import io.keelmq.tools.internal.ToolException;
import io.keelmq.tools.internal.UsageException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Implements {@code admin.sh message}, which looks up messages by key, id, offset or time, and traces their delivery.
 */
@Command(
        name = "message",
        description = "Show messages by key, id, offset or time, or trace one.",
        sortOptions = false,
        footerHeading = "%nExamples:%n",
        footer = {
            "  admin.sh message --topic orders --key 1042",
            "  admin.sh message --topic orders --queue 2 --offset 1043",
            "  admin.sh message --topic orders --since 15m --until 10m",
            "  admin.sh message trace 1042"
        })
final class MessageCommand extends AdminSubcommand implements Callable<Integer> {
    @Option(
            names = {"-t", "--topic"},
            paramLabel = "TOPIC",
            description = "Required, except for trace.")
    @Nullable
    String topic;

    @Option(
            names = {"-k", "--key"},
            paramLabel = "KEY",
            description = "Show the newest 64 messages with this key.")
    @Nullable
    String key;

    @Option(names = "--id", paramLabel = "ID", description = "Show the message with this id or offset id.")
    @Nullable
    String id;

    @Option(names = "--queue", paramLabel = "ID", description = "With --offset.")
    @Nullable
    Integer queue;

    @Option(names = "--offset", paramLabel = "N", description = "Show the message at this offset of the queue.")
    @Nullable
    Long offset;

    @Mixin
    final TimeRange range = new TimeRange();

    @Option(
            names = "--count",
            paramLabel = "N",
            description = "The most messages to show. Default: 1 from an offset, otherwise 100.")
    @Nullable
    Integer count;

    @Mixin
    final JsonOption json = new JsonOption();

    @Override
    public Integer call() throws IOException {
        long ways = Stream.of(key, id, offset).filter(Objects::nonNull).count();
        if (topic == null || ways > 1 || (ways == 0 && !range.isGiven()) || (queue == null) != (offset == null)) {
            throw new UsageException(
                    "give --topic, and one of --key, --id, --queue with --offset, or --since and --until");
        }
        UsageException.check(Names.topicProblem(topic));
        int most = (int) UsageException.checkRange(
                "--count", Objects.requireNonNullElse(count, offset == null ? 100 : 1), 1, Integer.MAX_VALUE);
        Predicate<ReceivedMessage> inRange = range.test();
        Function<ReceivedMessage, String> format = json.on ? MessageFormat::json : MessageFormat::detailed;
        long shown;
        if (ways == 0) {
            shown = range.print(admin, topic, admin.terminal().out(), format, most, printed -> {});
        } else {
            List<ReceivedMessage> all = find(topic, most);
            List<ReceivedMessage> found =
                    all.stream().filter(inRange).limit(most).toList();
            if (key != null && all.size() >= Admin.MAX_LOOKUP_RESULTS) {
                admin.terminal()
                        .note("warning: a broker gives only the newest " + Admin.MAX_LOOKUP_RESULTS
                                + " messages of a key; --until reaches older ones");
            }
            found.forEach(message -> admin.terminal().out().println(format.apply(message)));
            shown = found.size();
        }
        if (shown == 0) {
            throw new ToolException("topic " + topic
                    + " has no such message; it may be delayed or expired, which 'message trace' tells by its key");
        }
        if (shown == most && count == null && offset == null) {
            admin.terminal().note("These are the first " + most + "; --count shows more.");
        }
        return 0;
    }

    private List<ReceivedMessage> find(String name, int most) {
        try (Admin client = admin.admin()) {
            if (key != null) {
                return client.findByKey(
                        name, key.strip(), range.from(), range.to().orElse(Instant.MAX));
            }
            if (id != null) {
                return client.findAllById(name, id.strip());
            }
            long from = UsageException.checkRange("--offset", Objects.requireNonNull(offset), 0, Long.MAX_VALUE);
            List<ReceivedMessage> found = new ArrayList<>();
            for (QueueId each : client.queueClient().storedQueues(name)) {
                if (Objects.equals(each.index(), queue)) {
                    client.read(each, from, most).stream()
                            .filter(message -> message.offset() - from < most)
                            .forEach(found::add);
                }
            }
            return found;
        }
    }

    @Command(description = "Show when a message was stored or is due, and its delivery state in each group.")
    void trace(
            @Parameters(paramLabel = "KEY", description = "A key of the message, or its id.") String traced,
            @Option(
                            names = {"-t", "--topic"},
                            paramLabel = "TOPIC",
                            description = "Default: all topics.")
                    @Nullable
                    String only,
            @Mixin JsonOption asJson)
            throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            List<JSONObject> messages = new ArrayList<>();
            for (JSONObject response : operations.callAll(
                    "trace", OperationsCaller.parameters("key", traced, "topic", only != null ? only : topic))) {
                OperationsCaller.objects(response, "messages")
                        .forEach(message -> messages.add(message.fluentPut("broker", response.get("broker"))));
            }
            if (messages.isEmpty()) {
                throw new ToolException("no message has the key or id " + traced
                        + "; it was never stored, or has expired or been purged");
            }
            messages.forEach(asJson.on || json.on ? operations::printJson : message -> printTrace(operations, message));
        }
    }

    private static void printTrace(OperationsCaller operations, JSONObject message) {
        String state = message.getString("state");
        operations.print(message.get("id") + "  " + RowPrinter.preview(message));
        operations.print("  Stored " + Times.show(message.getLongValue("storeTime")) + " on " + message.get("broker")
                + ", " + (state.equals("stored") ? "at offset " + message.get("offset") + " of" : "for") + " queue "
                + message.get("queue") + " of " + message.get("topic"));
        switch (state) {
            case "stored" -> {
                List<JSONObject> groups = OperationsCaller.objects(message, "groups");
                groups.forEach(group -> operations.print("  Group " + group.get("group") + ": " + group.get("state")
                        + (group.getString("detail").isEmpty() ? "" : " (" + group.get("detail") + ")")));
                if (groups.isEmpty()) {
                    operations.print("  No group reads this topic.");
                }
            }
            case "delayed" ->
                operations.print("  Waiting: delayed until " + Times.show(message.getLongValue("dueTime")));
            case "undecided" -> operations.print("  Waiting: its transaction is undecided; see 'transaction list'");
            default -> operations.print("  Not in its queue: " + state + ", or delivered and since purged");
        }
    }
}
