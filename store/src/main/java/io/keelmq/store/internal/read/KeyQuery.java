package io.keelmq.store.internal.read;

import io.keelmq.message.internal.BinaryFields;

/** Describes a search for a topic's newest messages that have a key and were stored in [fromMillis, toMillis]. */
public record KeyQuery(String topic, Kind kind, String key, long fromMillis, long toMillis, int maxMessages) {
    public enum Kind {
        /** A word of {@code KEYS}, or the unique key, because older clients do not say which they mean. */
        KEY,
        UNIQUE_KEY,
        TAG,
        /** See {@link #ofBinaryKey}. */
        BINARY_KEY
    }

    public static KeyQuery ofBinaryKey(String topic, byte[] key, long fromMillis, long toMillis, int maxMessages) {
        return new KeyQuery(topic, Kind.BINARY_KEY, BinaryFields.encodeKey(key), fromMillis, toMillis, maxMessages);
    }
}
