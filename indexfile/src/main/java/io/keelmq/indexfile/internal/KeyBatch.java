package io.keelmq.indexfile.internal;

import io.keelmq.message.internal.BinaryFields;
import io.keelmq.message.internal.ByteSearch;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import java.util.Arrays;

/**
 * Collects the key hashes of consecutive records, to add them to the index together. Nearly every slot access is a
 * cache miss, and in a batch the CPU can overlap them. Reusable, and not thread-safe.
 */
public final class KeyBatch {
    private static final int INITIAL_KEYS = 1024;

    private int[] hashes = new int[INITIAL_KEYS];
    private int[] keyNumbers = new int[INITIAL_KEYS];
    private long[] positions = new long[INITIAL_KEYS];
    private long[] timesMillis = new long[INITIAL_KEYS];
    private int size;

    public static int hashOfKey(String topic, String key) {
        return nonNegative((topic + "#" + key).hashCode());
    }

    public static int hashOfTag(String topic, String tag) {
        return hashOfKey(topic, "T#" + tag);
    }

    /** Takes the key in the form of {@link BinaryFields#encodeKey}. */
    public static int hashOfBinaryKey(String topic, String encodedKey) {
        return hashOfKey(topic, "B#" + encodedKey);
    }

    private static int nonNegative(int hash) {
        return hash == Integer.MIN_VALUE ? 0 : Math.abs(hash);
    }

    /** Adds the unique key, each word of {@code KEYS} and the tag, in RocketMQ's order, and then the binary key. */
    public void add(RecordView record) {
        PropertyBuffer properties = record.properties();
        int prefix = 31 * record.topic().hashCode() + '#';
        int first = size;
        addIfPresent(properties, PropertyName.UNIQ_KEY, prefix);
        if (properties.has(PropertyName.KEYS)) {
            int end = properties.valueTo(PropertyName.KEYS);
            for (int word = properties.valueFrom(PropertyName.KEYS); word < end; ) {
                int wordEnd = ByteSearch.indexOf(properties.bytes(), word, end, (byte) ' ');
                if (wordEnd > word) {
                    add(properties.hash(prefix, word, wordEnd));
                }
                word = wordEnd + 1;
            }
        }
        addIfPresent(properties, PropertyName.TAGS, 31 * (31 * prefix + 'T') + '#');
        addIfPresent(properties, PropertyName.BINARY_KEY, 31 * (31 * prefix + 'B') + '#');
        long position = record.position();
        long timeMillis = record.storeTimeMillis();
        for (int i = first; i < size; i++) {
            keyNumbers[i] = i - first;
            positions[i] = position;
            timesMillis[i] = timeMillis;
        }
    }

    private void addIfPresent(PropertyBuffer properties, PropertyName name, int prefixHash) {
        if (properties.has(name)) {
            add(properties.hash(prefixHash, properties.valueFrom(name), properties.valueTo(name)));
        }
    }

    private void add(int hash) {
        if (size == hashes.length) {
            hashes = Arrays.copyOf(hashes, 2 * size);
            keyNumbers = Arrays.copyOf(keyNumbers, 2 * size);
            positions = Arrays.copyOf(positions, 2 * size);
            timesMillis = Arrays.copyOf(timesMillis, 2 * size);
        }
        hashes[size++] = nonNegative(hash);
    }

    public int size() {
        return size;
    }

    /** Returns whether the batch is large enough to be added to the index. */
    public boolean isLarge() {
        return size >= INITIAL_KEYS / 2;
    }

    public void clear() {
        size = 0;
    }

    public int hash(int i) {
        return hashes[i];
    }

    /** Returns the number of this key among its record's keys. */
    int keyNumber(int i) {
        return keyNumbers[i];
    }

    long position(int i) {
        return positions[i];
    }

    long timeMillis(int i) {
        return timesMillis[i];
    }
}
