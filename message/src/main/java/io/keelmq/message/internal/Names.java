package io.keelmq.message.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;
import java.util.Set;

/**
 * Validates topic and consumer group names, and builds the names of retry and dead-letter topics. There are two rules:
 * RocketMQ's, which its protocols apply, and the store's, which allows any UTF-8 text.
 */
public final class Names {
    public static final String RETRY_PREFIX = "%RETRY%";
    public static final String DEAD_LETTER_PREFIX = "%DLQ%";
    /** The topic of the store's control records. It has no queue and no route. */
    public static final String STATE_TOPIC = "rmq_sys_keel";

    /** The topic of pending records: delayed messages, half messages and POP leases. */
    public static final String PENDING_TOPIC = "rmq_sys_keel_waiting";

    public static final int MAX_TOPIC_LENGTH = 127;
    public static final int MAX_GROUP_TOPIC_LENGTH = 255;
    public static final int MAX_GROUP_LENGTH = 120;

    /** The longest topic or group name that the store holds, in bytes of UTF-8. */
    public static final int MAX_STORED_BYTES = 255;

    /** The limit for retry and dead-letter topics. It has room for an escaped group name and a topic name. */
    public static final int MAX_STORED_GROUP_TOPIC_BYTES = 1040;

    /** RocketMQ allows it in no group name, and other groups have it escaped, so groups never share a retry topic. */
    private static final char POP_SEPARATOR = '+';

    private Names() {}

    /** Returns why RocketMQ does not allow this topic name, or empty if it does. The text never repeats the name. */
    public static Optional<String> topicProblem(String topic) {

        String checked = topic.startsWith(RETRY_PREFIX) ? topic.replace(POP_SEPARATOR, '_') : topic;
        return problem("topic", checked, isGroupTopic(topic) ? MAX_GROUP_TOPIC_LENGTH : MAX_TOPIC_LENGTH);
    }

    /** Returns why RocketMQ does not allow this group name, or empty if it does. The text never repeats the name. */
    public static Optional<String> groupProblem(String group) {
        return problem("group", group, MAX_GROUP_LENGTH);
    }

    /** Returns why the store cannot hold a topic of this name, or empty if it can. Any Unicode text is allowed. */
    public static Optional<String> storedTopicProblem(String topic) {
        return storedProblem("topic", topic, isGroupTopic(topic) ? MAX_STORED_GROUP_TOPIC_BYTES : MAX_STORED_BYTES);
    }

    /** Returns why the store cannot hold a consumer group of this name, or empty if it can. */
    public static Optional<String> storedGroupProblem(String group) {
        return storedProblem("group", group, MAX_STORED_BYTES);
    }

    private static boolean isGroupTopic(String topic) {
        return topic.startsWith(RETRY_PREFIX) || topic.startsWith(DEAD_LETTER_PREFIX);
    }

    /** Returns the name of the topic that holds a consumer group's pull retries. */
    public static String retryTopic(String group) {
        return RETRY_PREFIX + NameEscapes.escape(group, String.valueOf(POP_SEPARATOR));
    }

    /** Reverses {@link #retryTopic}. The name must start with {@link #RETRY_PREFIX}. */
    public static String groupOfRetryTopic(String topic) {
        return NameEscapes.unescape(topic.substring(RETRY_PREFIX.length()));
    }

    public static String deadLetterTopic(String group) {
        return DEAD_LETTER_PREFIX + group;
    }

    /**
     * Whether a retry topic of this name can be created. If RocketMQ allows the group's and the topic's name, it must
     * allow this one too, because its clients acknowledge messages under it.
     */
    public static boolean isUsableRetryTopic(String name) {
        boolean forRocketMqClients = parsePopRetryTopic(name)
                .filter(parts -> groupProblem(parts.group()).isEmpty()
                        && topicProblem(parts.topic()).isEmpty())
                .isPresent();
        return (forRocketMqClients ? topicProblem(name) : storedTopicProblem(name)).isEmpty();
    }

    /** Returns the topic for popped messages that were not acknowledged in time. Clients build this name too. */
    public static String popRetryTopic(String group, String topic) {
        return retryTopic(group) + POP_SEPARATOR + topic;
    }

    /** The group and the popped topic that a POP retry topic is named after. */
    public record PopRetryName(String group, String topic) {}

    /** Splits the name of a POP retry topic. Returns empty for any other topic. */
    public static Optional<PopRetryName> parsePopRetryTopic(String name) {
        int at = name.startsWith(RETRY_PREFIX) ? name.indexOf(POP_SEPARATOR) : -1;
        return at < 0
                ? Optional.empty()
                : Optional.of(new PopRetryName(
                        NameEscapes.unescape(name.substring(RETRY_PREFIX.length(), at)), name.substring(at + 1)));
    }

    /** Returns the POP retry topic of store format 1, and of RocketMQ by default. Several groups can share it. */
    public static String legacyPopRetryTopic(String group, String topic) {
        return RETRY_PREFIX + group + "_" + topic;
    }

    /** Returns the popped topic, if the name is a legacy POP retry topic of this group. */
    public static Optional<String> parseLegacyPopRetryTopic(String group, String name) {
        String prefix = legacyPopRetryTopic(group, "");
        return name.startsWith(prefix) && name.indexOf(POP_SEPARATOR) < 0
                ? Optional.of(name.substring(prefix.length()))
                : Optional.empty();
    }

    /** Returns whether the topic holds a broker's internal records, such as delayed messages that are not due yet. */
    public static boolean isInternalTopic(String topic) {
        return topic.startsWith("rmq_sys_")
                || topic.startsWith("RMQ_SYS_TRANS_")
                || topic.startsWith("RMQ_SYS_ROCKSDB_")
                || topic.equals("SCHEDULE_TOPIC_XXXX")
                || topic.equals("TRANS_CHECK_MAX_TIME_TOPIC");
    }

    /**
     * Returns whether brokers create the topic themselves. Topics named after a broker or cluster are not recognized.
     */
    public static boolean isSystemTopic(String topic) {
        return isInternalTopic(topic)
                || topic.startsWith(RETRY_PREFIX)
                || topic.startsWith(DEAD_LETTER_PREFIX)
                || topic.startsWith("RMQ_SYS_")
                || Set.of("TBW102", "SELF_TEST_TOPIC", "OFFSET_MOVED_EVENT", "BenchmarkTest")
                        .contains(topic);
    }

    private static Optional<String> problem(String kind, String name, int maxLength) {
        if (name.isEmpty()) {
            return Optional.of("the " + kind + " name is empty");
        }
        if (name.length() > maxLength) {
            return Optional.of(
                    "the %s name has %d characters, and the limit is %d".formatted(kind, name.length(), maxLength));
        }
        for (int i = 0; i < name.length(); i++) {
            if (!isLegal(name.charAt(i))) {
                return Optional.of("the %s name has the character U+%04X at index %d; allowed are a-z A-Z 0-9 _ - %% |"
                        .formatted(kind, name.codePointAt(i), i));
            }
        }
        return Optional.empty();
    }

    private static Optional<String> storedProblem(String kind, String name, int maxBytes) {
        if (name.isEmpty()) {
            return Optional.of("the " + kind + " name is empty");
        }
        byte[] utf8 = name.getBytes(UTF_8);
        if (!new String(utf8, UTF_8).equals(name)) { // an unpaired surrogate is encoded as a question mark
            return Optional.of("the " + kind + " name is not valid Unicode");
        }
        int bytes = utf8.length;
        return bytes > maxBytes
                ? Optional.of("the %s name has %d bytes of UTF-8, and the limit is %d".formatted(kind, bytes, maxBytes))
                : Optional.empty();
    }

    private static boolean isLegal(char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || "_-%|".indexOf(c) >= 0;
    }
}
