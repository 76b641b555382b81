package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.util.List;

/** A client and its groups. It ties the client's id to the connection that carries it. */
public record Heartbeat(String clientId, List<String> producerGroups, List<Membership> consumers) {
    /** A client's part in one consumer group. {@code push} is false for pull and lite pull consumers. */
    public record Membership(String group, boolean push, boolean broadcasting, List<Subscription> subscriptions) {
        private JSONObject toJson() {
            return new JSONObject()
                    .fluentPut("consumeFromWhere", "CONSUME_FROM_LAST_OFFSET")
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
                    JsonBody.objects(json, "subscriptionDataSet", Subscription::fromJson));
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
