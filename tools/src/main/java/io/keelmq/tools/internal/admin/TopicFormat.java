package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.TopicInfo;
import io.keelmq.client.TopicSpec;
import io.keelmq.tools.internal.SafeText;
import io.keelmq.tools.internal.Table;
import io.keelmq.tools.internal.Units;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Formats a topic's settings as text, table rows or JSON, in the terms of the options that set them. */
final class TopicFormat {
    private static final String DEFAULT = "default";

    private TopicFormat() {}

    static Optional<String> flush(TopicInfo topic) {
        return Optional.ofNullable(topic.attributes().get(TopicSpec.FLUSH_MODE));
    }

    /** Returns empty if the topic uses the broker's retention, which brokers also write as -1. */
    static Optional<Long> retentionHours(Map<String, String> attributes) {
        return Optional.ofNullable(attributes.get(TopicSpec.RETENTION_HOURS))
                .map(String::strip)
                .filter(hours -> hours.matches("[0-9]{1,18}"))
                .map(Long::valueOf);
    }

    static String summary(TopicInfo topic) {
        return Units.count(topic.readQueues(), "queue") + ", flush "
                + flush(topic).orElse(DEFAULT) + ", retention " + retention(topic)
                + attribute(topic, TopicSpec.DEDUP_WINDOW_SECONDS)
                        .map(seconds -> ", de-duplication " + seconds + " s")
                        .orElse("")
                + attribute(topic, TopicSpec.TTL_SECONDS)
                        .map(seconds -> ", time to live " + seconds + " s")
                        .orElse("")
                + attribute(topic, TopicSpec.TTL_DEAD_LETTER)
                        .filter(Boolean::parseBoolean)
                        .map(on -> ", expired messages to dead letters")
                        .orElse("");
    }

    private static Optional<String> attribute(TopicInfo topic, String name) {
        return Optional.ofNullable(topic.attributes().get(name));
    }

    /** Prints a topic's details. {@code figures} is the response of the JSON API's operation {@code topic}. */
    static void description(TopicInfo topic, JSONObject figures, PrintStream out) {
        out.println(SafeText.line("Topic " + topic.name() + " on " + topic.broker() + ": " + summary(topic) + ", "
                + access(topic) + "."));
        out.println("It holds " + Units.count(figures.getLongValue("messages"), "message") + ".");
        out.println();
        Table queues = new Table("QUEUE", "START", "END");
        OperationsCaller.objects(figures, "queues")
                .forEach(queue -> queues.add(queue.get("queue"), queue.get("start"), queue.get("end")));
        queues.print(out);
        out.println();
        Table groups = new Table("GROUP", "LAG");
        OperationsCaller.objects(figures, "groups").forEach(group -> groups.add(group.get("name"), group.get("lag")));
        if (figures.getJSONArray("groups").isEmpty()) {
            out.println("No group reads it.");
        } else {
            groups.print(out);
        }
    }

    static Table table() {
        return new Table("TOPIC", "BROKER", "QUEUES", "ACCESS", "FLUSH", "RETENTION");
    }

    static void addRow(Table table, TopicInfo topic) {
        table.add(
                topic.name(),
                topic.broker(),
                Math.max(topic.readQueues(), topic.writeQueues()),
                access(topic),
                flush(topic).orElse(DEFAULT),
                retention(topic));
    }

    static String json(TopicInfo topic) {
        return SafeText.json(new JSONObject()
                .fluentPut("topic", topic.name())
                .fluentPut("broker", topic.broker())
                .fluentPut("readQueues", topic.readQueues())
                .fluentPut("writeQueues", topic.writeQueues())
                .fluentPut("access", access(topic))
                .fluentPut("flush", flush(topic).orElse(null))
                .fluentPut("retentionHours", retentionHours(topic.attributes()).orElse(null))
                .fluentPut("attributes", topic.attributes())
                .toString());
    }

    private static String retention(TopicInfo topic) {
        return retentionHours(topic.attributes()).map(hours -> hours + " h").orElse(DEFAULT);
    }

    private static String access(TopicInfo topic) {
        return List.of("none", "write-only", "read-only", "read-write")
                .get((topic.isReadable() ? 2 : 0) + (topic.isWritable() ? 1 : 0));
    }
}
