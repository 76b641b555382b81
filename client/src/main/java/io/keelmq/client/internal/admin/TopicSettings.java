package io.keelmq.client.internal.admin;

import com.alibaba.fastjson2.JSONException;
import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.TopicInfo;
import io.keelmq.client.TopicSpec;
import io.keelmq.protocol.internal.ProtocolException;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A topic as one broker has it.
 *
 * @param perm 4 read, 2 write, 1 may serve as the template for new topics
 */
public record TopicSettings(
        String name,
        int readQueues,
        int writeQueues,
        int perm,
        String filterType,
        int sysFlag,
        boolean ordered,
        Map<String, String> attributes) {
    /** KeelMQ's attribute that overrides the broker's {@code flushDiskType}. */
    public static final String FLUSH = "flush.disk.type";
    /** The attribute that keeps messages for fewer hours than the log does. */
    public static final String RETENTION_HOURS = "reserve.time";

    // KeelMQ's attributes for de-duplication and time to live.
    public static final String DEDUP_SECONDS = "dedup.window.seconds";
    public static final String TTL_SECONDS = "ttl.seconds";
    public static final String TTL_DEAD_LETTER = "ttl.dead.letter";

    private static final int READ_AND_WRITE = 6;
    private static final String SINGLE_TAG = "SINGLE_TAG";

    public TopicSettings {
        attributes = Collections.unmodifiableMap(new TreeMap<>(attributes));
    }

    public static TopicSettings of(String name, int queues) {
        return new TopicSettings(name, queues, queues, READ_AND_WRITE, SINGLE_TAG, 0, false, Map.of());
    }

    /** Whether a topic has all the settings that were named. */
    public static boolean matches(TopicSpec spec, TopicInfo topic) {
        return spec.queues().stream().allMatch(count -> count == topic.readQueues() && count == topic.writeQueues())
                && spec.attributes().entrySet().stream()
                        .allMatch(named ->
                                named.getValue().equals(topic.attributes().getOrDefault(named.getKey(), "")));
    }

    static TopicSettings fromJson(String name, JSONObject json) {
        try {
            Map<String, String> attributes = new TreeMap<>();
            Objects.requireNonNullElseGet(json.getJSONObject("attributes"), JSONObject::new)
                    .forEach((key, value) -> attributes.put(key, String.valueOf(value)));
            return new TopicSettings(
                    name,
                    json.getIntValue("readQueueNums"),
                    json.getIntValue("writeQueueNums"),
                    json.getIntValue("perm"),
                    Objects.requireNonNullElse(json.getString("topicFilterType"), SINGLE_TAG),
                    json.getIntValue("topicSysFlag"),
                    json.getBooleanValue("order"),
                    attributes);
        } catch (JSONException | NumberFormatException e) {
            throw ProtocolException.invalidFormat("the settings of topic " + name + " have a value of the wrong type");
        }
    }

    /** Changes what is named, and nothing else. */
    public TopicSettings with(TopicSpec spec) {
        Map<String, String> changed = new TreeMap<>(attributes);
        spec.attributes().forEach((key, value) -> changed.compute(key, (same, old) -> value.isEmpty() ? null : value));
        return new TopicSettings(
                name,
                spec.queues().orElse(readQueues),
                spec.queues().orElse(writeQueues),
                perm,
                filterType,
                sysFlag,
                ordered,
                changed);
    }

    /** Null removes the attribute. */
    public TopicSettings withAttribute(String key, @Nullable String value) {
        Map<String, String> changed = new TreeMap<>(attributes);
        changed.compute(key, (ignored, old) -> value);
        return new TopicSettings(name, readQueues, writeQueues, perm, filterType, sysFlag, ordered, changed);
    }
}
