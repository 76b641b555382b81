package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.util.List;
import java.util.Set;

/** A client and its groups. It ties the client's id to the connection that carries it. */
public record Heartbeat(String clientId, List<String> producerGroups, List<Membership> consumers) {
    /** A client's part in one consumer group. {@code push} is false for pull and lite pull consumers. */
    public record Membership(
            String group, boolean push, boolean broadcasting, List<Subscription> subscriptions, String startsFrom) {
        private static final String FROM_LAST = "CONSUME_FROM_LAST_OFFSET";
        private static final Set<String> STARTS =
                Set.of(FROM_LAST, "CONSUME_FROM_FIRST_OFFSET", "CONSUME_FROM_TIMESTAMP");

        public Membership(String group, boolean push, boolean broadcasting, List<Subscription> subscriptions) {
            this(group, push, broadcasting, subscriptions, FROM_LAST);
        }

        private JSONObject toJson() {
            return new JSONObject()
                    .fluentPut("consumeFromWhere", startsFrom)
                    .fluentPut("consumeType", push ? "CONSUME_PASSIVELY" : "CONSUME_ACTIVELY")
                    .fluentPut("groupName", group)
                    .fluentPut("messageModel", broadcasting ? "BROADCASTING" : "CLUSTERING")
                    .fluentPut(
                            "subscriptionDataSet",
                            subscriptions.stream().map(Subscription::toJson).toList())
                    .fluentPut("unitMode", false);
        }

        private static Membership fromJson(JSONObject json) {
            return new Membership(
                    JsonBody.text(json, "groupName"),
                    !"CONSUME_ACTIVELY".equals(json.get("consumeType")),
                    "BROADCASTING".equalsIgnoreCase(String.valueOf(json.get("messageModel"))),
                    JsonBody.objects(json, "subscriptionDataSet", Subscription::fromJson),
                    json.get("consumeFromWhere") instanceof String from && STARTS.contains(from) ? from : FROM_LAST);
        }
    }

    public static Heartbeat decode(byte[] body) {
        return JsonBody.decode(
                body,
                json -> new Heartbeat(
                        JsonBody.text(json, "clientID"),
                        JsonBody.objects(json, "producerDataSet", producer -> JsonBody.text(producer, "groupName")),
                        JsonBody.objects(json, "consumerDataSet", Membership::fromJson)));
    }

    public Frame encode() {
        return Frame.request(RequestCode.HEARTBEAT)
                .body(JsonBody.encode(JSONObject.of(
                        "clientID", clientId,
                        "consumerDataSet",
                                consumers.stream().map(Membership::toJson).toList(),
                        "producerDataSet",
                                producerGroups.stream()
                                        .map(group -> JSONObject.of("groupName", group))
                                        .toList())));
    }
}
