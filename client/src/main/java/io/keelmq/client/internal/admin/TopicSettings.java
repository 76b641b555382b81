package io.keelmq.client.internal.admin;

import com.alibaba.fastjson2.JSONException;
import com.alibaba.fastjson2.JSONObject;
import io.keelmq.protocol.internal.ProtocolException;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.TreeMap;

/**
 * Holds a topic's settings on one broker, as the protocol carries them.
 *
 * @param perm bits: 4 readable, 2 writable, 1 usable as the template for new topics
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

    private static final int READ_AND_WRITE = 6;
    private static final String SINGLE_TAG = "SINGLE_TAG";

    public TopicSettings {
        attributes = Collections.unmodifiableMap(new TreeMap<>(attributes));
    }

    public static TopicSettings of(String name, int queues) {
        return new TopicSettings(name, queues, queues, READ_AND_WRITE, SINGLE_TAG, 0, false, Map.of());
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

    /** Returns a copy with the given changes. An empty attribute value removes the attribute. */
    public TopicSettings with(OptionalInt queues, Map<String, String> attributeChanges) {
        Map<String, String> changed = new TreeMap<>(attributes);
        attributeChanges.forEach((key, value) -> changed.compute(key, (same, old) -> value.isEmpty() ? null : value));
        return new TopicSettings(
                name,
                queues.orElse(readQueues),
                queues.orElse(writeQueues),
                perm,
                filterType,
                sysFlag,
                ordered,
                changed);
    }
}
