package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * What a consumer wants of a topic.
 *
 * @param version of two subscriptions to a topic, the higher one is the newer
 */
public record Subscription(String topic, String expression, String expressionType, long version) {
    public static final String TAG = "TAG";
    public static final String SQL = "SQL92";
    public static final String ALL = "*";

    /** Whether both want the same messages, whatever their versions. */
    public boolean wantsTheSameAs(Subscription other) {
        boolean sql = expressionType.equals(SQL);
        return sql == other.expressionType.equals(SQL)
                && (expression.equals(other.expression)
                        || (!sql && tagsOf(expression).equals(tagsOf(other.expression))));
    }

    /** The tags of an expression such as {@code paid || refunded}; none if it matches every message. */
    public static Set<String> tagsOf(String expression) {
        Set<String> tags = new LinkedHashSet<>();
        if (expression.trim().equals(ALL)) {
            return tags;
        }
        for (int from = 0; from < expression.length(); ) {
            int bars = expression.indexOf("||", from);
            int to = bars < 0 ? expression.length() : bars;
            tags.add(expression.substring(from, to).trim());
            from = to + 2;
        }
        tags.remove("");
        return tags;
    }

    /** Reads the body of a request to check a subscription. */
    public static Subscription decodeCheck(byte[] body) {
        return JsonBody.decode(body, json -> fromJson(JsonFields.object(json, "subscriptionData")));
    }

    public Frame encodeCheck(String clientId, String group) {
        return Frame.request(RequestCode.CHECK_SUBSCRIPTION)
                .body(JsonBody.encode(
                        JSONObject.of("clientId", clientId, "group", group, "subscriptionData", toJson())));
    }

    public JSONObject toJson() {
        Set<String> tags = expressionType.equals(TAG) ? tagsOf(expression) : Set.of();
        return new JSONObject()
                .fluentPut("classFilterMode", false)
                .fluentPut("codeSet", tags.stream().map(String::hashCode).toList())
                .fluentPut("expressionType", expressionType)
                .fluentPut("subString", expression)
                .fluentPut("subVersion", version)
                .fluentPut("tagsSet", tags)
                .fluentPut("topic", topic);
    }

    /** As in RocketMQ, a subscription without a version is as new as its arrival. */
    static Subscription fromJson(JSONObject json) {
        return new Subscription(
                JsonFields.text(json, "topic"),
                JsonFields.text(json, "subString", ALL),
                JsonFields.text(json, "expressionType", TAG),
                JsonFields.int64(json, "subVersion", System.currentTimeMillis()));
    }
}
