package io.keelmq.message.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Lists the message properties that the broker reads on the hot path, which {@link PropertyBuffer} finds without a
 * search.
 */
public enum PropertyName {
    UNIQ_KEY("UNIQ_KEY"),
    KEYS("KEYS"),
    TAGS("TAGS"),
    DELAY("DELAY"),
    TIMER_DELAY_SEC("TIMER_DELAY_SEC"),
    TIMER_DELAY_MS("TIMER_DELAY_MS"),
    TIMER_DELIVER_MS("TIMER_DELIVER_MS"),
    TRAN_MSG("TRAN_MSG"),
    TIME_TO_LIVE("KEEL_TTL_MS"),
    CLUSTER("CLUSTER"),
    MSG_REGION("MSG_REGION"),
    TRACE_ON("TRACE_ON"),
    POP_CK("POP_CK"),
    BINARY_KEY("__KEEL_KEY"),
    BINARY_HEADERS("__KEEL_HDRS"),
    NULL_BODY("__KEEL_NULL_BODY"),
    CHECKSUM("__CRC32#");

    private static final int MAX_LENGTH = 2 * Long.BYTES;

    /** A perfect hash table of the names. */
    private static final @Nullable PropertyName[] BY_SLOT = new PropertyName[64];

    static {
        for (PropertyName name : values()) {
            int slot = slotOf(name.head, name.text.length());
            if (BY_SLOT[slot] != null) {
                throw new IllegalStateException(name + " needs another slot");
            }
            BY_SLOT[slot] = name;
        }
    }

    private final String text;

    // The name's bytes as two zero-padded words.
    private final long head;
    private final long tail;

    PropertyName(String text) {
        byte[] padded = Arrays.copyOf(text.getBytes(US_ASCII), MAX_LENGTH);
        this.text = text;
        this.head = ByteSearch.wordAt(padded, 0);
        this.tail = ByteSearch.wordAt(padded, Long.BYTES);
    }

    public String text() {
        return text;
    }

    private static int slotOf(long head, int length) {
        return ((int) head + ((int) head >> 24) + 2 * length) & 63;
    }

    /**
     * Returns the property with this name, or null. The name must not be empty, and 16 bytes must follow {@code from}.
     */
    static @Nullable PropertyName match(byte[] source, int from, int to) {
        int length = to - from;
        long head = firstBytes(ByteSearch.wordAt(source, from), length);
        PropertyName candidate = BY_SLOT[slotOf(head, length)];
        boolean matches = candidate != null
                && candidate.head == head
                && candidate.text.length() == length
                && (length <= Long.BYTES
                        || candidate.tail
                                == firstBytes(ByteSearch.wordAt(source, from + Long.BYTES), length - Long.BYTES));
        return matches ? candidate : null;
    }

    private static long firstBytes(long word, int count) {
        return word & (-1L >>> (Byte.SIZE * Math.max(0, Long.BYTES - count)));
    }
}
