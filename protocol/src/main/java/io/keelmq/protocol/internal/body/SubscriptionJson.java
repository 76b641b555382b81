package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.util.Set;

/** Encodes and decodes a subscription as the JSON that heartbeats and other requests carry. */
public final class SubscriptionJson {
    private SubscriptionJson() {}

    /** Reads the body of a request to check a subscription. */
    public static Subscription decodeCheck(byte[] body) {
        return JsonBody.decode(body, json -> fromJson(JsonFields.object(json, "subscriptionData")));
    }

    public static Frame encodeCheck(Subscription subscription, String clientId, String group) {
        return Frame.request(RequestCode.CHECK_SUBSCRIPTION)
                .body(JsonBody.encode(
                        JSONObject.of("clientId", clientId, "group", group, "subscriptionData", toJson(subscription))));
    }

    public static JSONObject toJson(Subscription subscription) {
        Set<String> tags = subscription.expressionType().equals(Subscription.TAG)
                ? Subscription.tagsOf(subscription.expression())
                : Set.of();
        return new JSONObject()
                .fluentPut("classFilterMode", false)
                .fluentPut("codeSet", tags.stream().map(String::hashCode).toList())
                .fluentPut("expressionType", subscription.expressionType())
                .fluentPut("subString", subscription.expression())
                .fluentPut("subVersion", subscription.version())
                .fluentPut("tagsSet", tags)
                .fluentPut("topic", subscription.topic());
    }

    /** As in RocketMQ, a subscription without a version gets the current time as its version. */
    static Subscription fromJson(JSONObject json) {
        return new Subscription(
                JsonFields.text(json, "topic"),
                JsonFields.text(json, "subString", Subscription.ALL),
                JsonFields.text(json, "expressionType", Subscription.TAG),
                JsonFields.int64(json, "subVersion", System.currentTimeMillis()));
    }
}
