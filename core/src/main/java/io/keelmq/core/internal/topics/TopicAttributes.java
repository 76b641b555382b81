package io.keelmq.core.internal.topics;

import io.keelmq.common.internal.model.KeyQueues;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Validates a topic's attributes, and applies a list of changes to them. */
final class TopicAttributes {
    private static final int MAX_VALUE_LENGTH = 64;
    /**
     * Each attribute with its allowed values. The list is empty if {@link TopicConfig} validates the value, or any will
     * do.
     */
    private static final Map<String, List<String>> KNOWN = new TreeMap<>(Map.of(
            "message.type",
            List.of("UNSPECIFIED", "NORMAL", "FIFO", "DELAY", "TRANSACTION", "PRIORITY", "LITE", "MIXED"),
            "queue.type",
            List.of("SimpleCQ", "BatchCQ"),
            "cleanup.policy",
            List.of("DELETE"), // COMPACTION would promise to keep each key's last message for ever
            "lite.topic.expiration",
            List.of(),
            KeyQueues.ATTRIBUTE,
            List.of(),
            TopicConfig.RETENTION_ATTRIBUTE,
            List.of(),
            TopicConfig.FLUSH_ATTRIBUTE,
            List.of(),
            TopicConfig.DEDUP_ATTRIBUTE,
            List.of(),
            TopicConfig.TTL_ATTRIBUTE,
            List.of(),
            TopicConfig.TTL_DEAD_LETTER_ATTRIBUTE,
            List.of("true", "false")));

    private TopicAttributes() {}

    /** Applies {@code +key=value,-key}. Throws {@link IllegalArgumentException} with a text fit for the user. */
    static Map<String, String> apply(Map<String, String> current, String changes) {
        Map<String, String> attributes = new TreeMap<>(current);
        for (String spaced : changes.split(",", -1)) {
            String change = spaced.strip();
            int equals = change.indexOf('=');
            if (change.startsWith("+") && equals > 0) {
                String key = change.substring(1, equals).strip();
                attributes.put(key, checked(key, change.substring(equals + 1).strip()));
            } else if (change.startsWith("-") && equals < 0) {
                String key = change.substring(1).strip();
                if (attributes.remove(key) == null && !KNOWN.containsKey(key)) {
                    throw unknown(key);
                }
            } else if (!change.isEmpty()) {
                throw new IllegalArgumentException("attributes are changed by +key=value or -key, joined by commas");
            }
        }
        return attributes;
    }

    private static String checked(String key, String value) {
        List<String> allowed = KNOWN.get(key);
        if (allowed == null) {
            throw unknown(key);
        }
        if (key.equals(KeyQueues.ATTRIBUTE)) {
            return KeyQueues.parse(value)
                    .orElseThrow(() -> new IllegalArgumentException(key + " must be like broker-a:4;broker-b:4"))
                    .toString();
        }
        if (value.isEmpty() || value.length() > MAX_VALUE_LENGTH) {
            throw new IllegalArgumentException(
                    "the value of " + key + " must have 1 to " + MAX_VALUE_LENGTH + " characters");
        }
        return allowed.isEmpty()
                ? value
                : allowed.stream()
                        .filter(value::equalsIgnoreCase)
                        .findFirst()
                        .orElseThrow(
                                () -> new IllegalArgumentException(key + " must be " + String.join(" or ", allowed)));
    }

    private static IllegalArgumentException unknown(String key) {
        String shown = key.matches("[\\w.-]{1,64}") ? "the attribute " + key : "an attribute";
        return new IllegalArgumentException(shown + " is unknown; known are " + String.join(", ", KNOWN.keySet()));
    }
}
