package io.keelmq.store.internal.state;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.config.FlushMode;
import java.time.Duration;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Holds and validates a topic's settings.
 *
 * @param perm a bit set: 4 read, 2 write, 1 may be the template for new topics
 * @param attributes all attributes, including those that KeelMQ does not use
 */
public record TopicConfig(
        String name,
        int readQueues,
        int writeQueues,
        int perm,
        String filterType,
        int sysFlag,
        boolean ordered,
        Map<String, String> attributes) {
    public static final int PERM_READ = 4;
    public static final int PERM_WRITE = 2;
    public static final int PERM_INHERIT = 1;
    public static final int MAX_QUEUES = 1 << 17;
    /** The attribute that overrides the broker's {@code flushDiskType}. */
    public static final String FLUSH_ATTRIBUTE = "flush.disk.type";
    /** The attribute that keeps messages for fewer hours than the log does; -1 for as long as the log. */
    public static final String RETENTION_ATTRIBUTE = "reserve.time";

    /** The attribute that gives the seconds within which a message with the same id is not stored again. */
    public static final String DEDUP_ATTRIBUTE = "dedup.window.seconds";

    /** The attribute that gives the seconds after which a message is no longer delivered. */
    public static final String TTL_ATTRIBUTE = "ttl.seconds";

    /** The attribute that, if true, dead-letters expired messages for each group that reads them. */
    public static final String TTL_DEAD_LETTER_ATTRIBUTE = "ttl.dead.letter";

    /** Throws {@link IllegalArgumentException} with a message for the user. */
    public TopicConfig {
        Names.storedTopicProblem(name).ifPresent(problem -> {
            throw new IllegalArgumentException(problem);
        });
        if (Math.min(readQueues, writeQueues) < 0 || Math.max(readQueues, writeQueues) > MAX_QUEUES) {
            throw new IllegalArgumentException("a topic has 0 to " + MAX_QUEUES + " queues");
        }
        attributes = Collections.unmodifiableMap(new TreeMap<>(attributes));
        parseFlushMode(attributes);
        parseRetention(attributes);
        parseSeconds(attributes, DEDUP_ATTRIBUTE);
        parseSeconds(attributes, TTL_ATTRIBUTE);
    }

    public static TopicConfig of(String name, int queues) {
        return new TopicConfig(name, queues, queues, PERM_READ | PERM_WRITE, "SINGLE_TAG", 0, false, Map.of());
    }

    public TopicConfig withAttributes(Map<String, String> value) {
        return new TopicConfig(name, readQueues, writeQueues, perm, filterType, sysFlag, ordered, value);
    }

    public int queues() {
        return Math.max(readQueues, writeQueues);
    }

    public Optional<FlushMode> flushMode() {
        return parseFlushMode(attributes);
    }

    public Optional<Duration> retention() {
        return parseRetention(attributes);
    }

    /** Returns zero if de-duplication is off. */
    public Duration dedupWindow() {
        return parseSeconds(attributes, DEDUP_ATTRIBUTE);
    }

    /** Zero if only a message's own time to live counts. */
    public Duration timeToLive() {
        return parseSeconds(attributes, TTL_ATTRIBUTE);
    }

    public boolean deadLettersExpired() {
        return Boolean.parseBoolean(attributes.get(TTL_DEAD_LETTER_ATTRIBUTE));
    }

    private static Duration parseSeconds(Map<String, String> attributes, String name) {
        String value = attributes.get(name);
        if (value != null && !value.strip().matches("[0-9]{1,9}")) {
            throw new IllegalArgumentException(name + " must be a whole number of seconds, or 0 for none");
        }
        return value == null ? Duration.ZERO : Duration.ofSeconds(Long.parseLong(value.strip()));
    }

    private static Optional<FlushMode> parseFlushMode(Map<String, String> attributes) {
        String value = attributes.get(FLUSH_ATTRIBUTE);
        try {
            return Optional.ofNullable(value)
                    .map(text -> FlushMode.valueOf(text.strip().toUpperCase(Locale.ROOT)));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(FLUSH_ATTRIBUTE + " must be SYNC_FLUSH or ASYNC_FLUSH", e);
        }
    }

    private static Optional<Duration> parseRetention(Map<String, String> attributes) {
        String value = attributes.getOrDefault(RETENTION_ATTRIBUTE, "-1").strip();
        if (!value.matches("-1|[0-9]{1,9}")) {
            throw new IllegalArgumentException(RETENTION_ATTRIBUTE + " must be a whole number of hours, or -1");
        }
        long hours = Long.parseLong(value);
        return hours < 0 ? Optional.empty() : Optional.of(Duration.ofHours(hours));
    }

    /** The form of {@code topics.json} and of the protocol. */
    public JSONObject toJson() {
        return new JSONObject()
                .fluentPut("attributes", attributes)
                .fluentPut("order", ordered)
                .fluentPut("perm", perm)
                .fluentPut("readQueueNums", readQueues)
                .fluentPut("topicFilterType", filterType)
                .fluentPut("topicName", name)
                .fluentPut("topicSysFlag", sysFlag)
                .fluentPut("writeQueueNums", writeQueues);
    }

    /** Throws {@link IllegalArgumentException} or {@link JSONException} if the JSON is not a valid topic. */
    public static TopicConfig fromJson(JSONObject json) {
        Map<String, String> attributes = new TreeMap<>();
        JSONObject given = json.getJSONObject("attributes");
        if (given != null) {
            given.forEach((key, value) -> attributes.put(key, String.valueOf(value)));
        }
        return new TopicConfig(
                Objects.requireNonNullElse(json.getString("topicName"), ""),
                json.getIntValue("readQueueNums", -1),
                json.getIntValue("writeQueueNums", -1),
                json.getIntValue("perm", PERM_READ | PERM_WRITE),
                Objects.requireNonNullElse(json.getString("topicFilterType"), "SINGLE_TAG"),
                json.getIntValue("topicSysFlag"),
                json.getBooleanValue("order"),
                attributes);
    }
}
