package io.keelmq.store.internal.read;

/** Asks for a topic's newest messages with this key that were stored in [fromMillis, toMillis]. */
public record KeyQuery(String topic, Kind kind, String key, long fromMillis, long toMillis, int maxMessages) {
    public enum Kind {
        /** A word of {@code KEYS}, or the unique key: older clients do not say which they mean. */
        KEY,
        UNIQUE_KEY,
        TAG
    }
}
