package io.keelmq.store.internal.state;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import com.alibaba.fastjson2.JSONWriter;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Holds a consumer group's settings. Fields that KeelMQ does not use are kept, for tools and for RocketMQ. Immutable.
 */
public final class GroupConfig {
    /** The default settings as they are stored: sorted by key, and with the group's name between the two parts. */
    private static final String BEFORE_NAME = """
            {"attributes":{},"brokerId":0,"consumeBroadcastEnable":true,"consumeEnable":true,\
            "consumeFromMinEnable":true,"consumeMessageOrderly":false,"consumeTimeoutMinute":15,"groupName":\"""";

    private static final String AFTER_NAME = """
            ","groupRetryPolicy":{"type":"CUSTOMIZED"},"groupSysFlag":0,"notifyConsumerIdsChangedEnable":true,\
            "retryMaxTimes":16,"retryQueueNums":1,"whichBrokerWhenConsumeSlowly":1}""";

    private static final Pattern NEEDS_NO_ESCAPES = Pattern.compile("[\\w%|.-]+");

    private final String json;
    private final String name;
    private final boolean consumeEnabled;
    private final boolean broadcastEnabled;
    private final boolean notifiesMembers;
    private final int retryQueues;
    private final int maxRetries;

    private GroupConfig(JSONObject fields) {
        json = fields.toJSONString(JSONWriter.Feature.SortMapEntriesByKeys);
        name = fields.getString("groupName");
        consumeEnabled = fields.getBooleanValue("consumeEnable");
        broadcastEnabled = fields.getBooleanValue("consumeBroadcastEnable");
        notifiesMembers = fields.getBooleanValue("notifyConsumerIdsChangedEnable");
        retryQueues = fields.getIntValue("retryQueueNums");
        maxRetries = fields.getIntValue("retryMaxTimes");
    }

    private GroupConfig(String name) {
        this.json = BEFORE_NAME + name + AFTER_NAME;
        this.name = name;
        consumeEnabled = true;
        broadcastEnabled = true;
        notifiesMembers = true;
        retryQueues = 1;
        maxRetries = 16;
    }

    public static GroupConfig of(String name) {
        return fromJson(JSONObject.of("groupName", name));
    }

    /**
     * Reads what {@link #toString} gave. Most groups have the default settings, and those are recognized without the JSON
     * library, which would add a third of a second to a start.
     */
    static GroupConfig parse(String json) {
        int nameEnd = json.length() - AFTER_NAME.length();
        if (nameEnd > BEFORE_NAME.length() && json.startsWith(BEFORE_NAME) && json.endsWith(AFTER_NAME)) {
            String name = json.substring(BEFORE_NAME.length(), nameEnd);
            if (NEEDS_NO_ESCAPES.matcher(name).matches()) {
                return new GroupConfig(name);
            }
        }
        return fromJson(JSON.parseObject(json));
    }

    /**
     * Reads the known fields, with defaults for absent ones. Throws {@link IllegalArgumentException}, with a message
     * for the user, if one has the wrong type. The caller checks the name, because RocketMQ 4 allowed longer ones.
     */
    public static GroupConfig fromJson(JSONObject given) {
        JSONObject fields = JSON.parseObject(BEFORE_NAME + AFTER_NAME);
        for (Map.Entry<String, Object> field : fields.entrySet()) {
            Object value = given.get(field.getKey());
            if (value == null) {
                continue;
            }
            if (!kindOf(value).equals(kindOf(field.getValue()))) {
                throw new IllegalArgumentException(field.getKey() + " must be " + kindOf(field.getValue()));
            }
            field.setValue(value);
        }
        if (fields.getString("groupName").isEmpty()) {
            throw new IllegalArgumentException("groupName is missing");
        }
        return new GroupConfig(fields);
    }

    private static String kindOf(Object value) {
        if (value instanceof Boolean) {
            return "true or false";
        }
        if (value instanceof Integer || value instanceof Long) {
            return "a whole number";
        }
        return value instanceof String ? "text" : value instanceof Map ? "an object" : "something else";
    }

    /** The form of {@code subscriptionGroup.json} and of the protocol. */
    public JSONObject toJson() {
        return JSON.parseObject(json);
    }

    public String name() {
        return name;
    }

    public boolean consumeEnabled() {
        return consumeEnabled;
    }

    public boolean broadcastEnabled() {
        return broadcastEnabled;
    }

    public boolean notifiesMembers() {
        return notifiesMembers;
    }

    public int maxRetries() {
        return maxRetries;
    }

    public int retryQueues() {
        return retryQueues;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof GroupConfig group && json.equals(group.json);
    }

    @Override
    public int hashCode() {
        return json.hashCode();
    }

    @Override
    public String toString() {
        return json;
    }
}
