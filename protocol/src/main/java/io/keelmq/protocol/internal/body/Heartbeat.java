package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.util.List;
import java.util.Optional;

/**
 * Encodes and decodes a client's heartbeat, which lists its groups and subscriptions and binds its client id to the
 * connection.
 */
public record Heartbeat(String clientId, List<String> producerGroups, List<ConsumerData> consumers) {
    /**
     * Describes a client's membership in one consumer group. {@code push} is false for pull and lite pull consumers.
     */
    public record ConsumerData(
            String group,
            boolean push,
            boolean broadcasting,
            List<Subscription> subscriptions,
            String consumeFromWhere) {
        public static final String FROM_TIMESTAMP = "CONSUME_FROM_TIMESTAMP";

        private static final String FROM_LAST = "CONSUME_FROM_LAST_OFFSET";
        private static final String PULL = "CONSUME_ACTIVELY";
        private static final String BROADCASTING = "BROADCASTING";

        // RocketMQ's enums, in the order of their ordinals.
        private static final List<String> TYPES = List.of(PULL, "CONSUME_PASSIVELY", "CONSUME_POP");
        private static final List<String> MODELS = List.of(BROADCASTING, "CLUSTERING", "LITE_SELECTIVE");
        private static final List<String> STARTS = List.of(
                FROM_LAST,
                "CONSUME_FROM_LAST_OFFSET_AND_FROM_MIN_WHEN_BOOT_FIRST",
                "CONSUME_FROM_MIN_OFFSET",
                "CONSUME_FROM_MAX_OFFSET",
                "CONSUME_FROM_FIRST_OFFSET",
                FROM_TIMESTAMP);

        public ConsumerData(String group, boolean push, boolean broadcasting, List<Subscription> subscriptions) {
            this(group, push, broadcasting, subscriptions, FROM_LAST);
        }

        private JSONObject toJson() {
            return new JSONObject()
                    .fluentPut("consumeFromWhere", consumeFromWhere)
                    .fluentPut("consumeType", push ? "CONSUME_PASSIVELY" : "CONSUME_ACTIVELY")
                    .fluentPut("groupName", group)
                    .fluentPut("messageModel", broadcasting ? "BROADCASTING" : "CLUSTERING")
                    .fluentPut(
                            "subscriptionDataSet",
                            subscriptions.stream().map(SubscriptionJson::toJson).toList())
                    .fluentPut("unitMode", false);
        }

        private static ConsumerData fromJson(JSONObject json) {
            return new ConsumerData(
                    JsonFields.text(json, "groupName"),
                    !JsonFields.constant(json, "consumeType", TYPES).equals(Optional.of(PULL)),
                    isBroadcasting(json),
                    JsonFields.objects(json, "subscriptionDataSet", SubscriptionJson::fromJson),
                    JsonFields.constant(json, "consumeFromWhere", STARTS).orElse(FROM_LAST));
        }

        static boolean isBroadcasting(JSONObject json) {
            return JsonFields.constant(json, "messageModel", MODELS).equals(Optional.of(BROADCASTING));
        }
    }

    public static Heartbeat decode(byte[] body) {
        return JsonBody.decode(
                body,
                json -> new Heartbeat(
                        JsonFields.text(json, "clientID"),
                        JsonFields.objects(
                                json, "producerDataSet", producer -> JsonFields.text(producer, "groupName", "")),
                        JsonFields.objects(json, "consumerDataSet", ConsumerData::fromJson)));
    }

    public Frame encode() {
        return Frame.request(RequestCode.HEARTBEAT)
                .body(JsonBody.encode(JSONObject.of(
                        "clientID", clientId,
                        "consumerDataSet",
                                consumers.stream().map(ConsumerData::toJson).toList(),
                        "producerDataSet",
                                producerGroups.stream()
                                        .map(group -> JSONObject.of("groupName", group))
                                        .toList())));
    }
}
