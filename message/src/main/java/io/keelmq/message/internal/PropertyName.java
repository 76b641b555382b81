package io.keelmq.message.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The properties that a broker acts on. All others pass through it untouched. */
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
    CHECKSUM("__CRC32#");

    private static final PropertyName[][] BY_LENGTH = IntStream.rangeClosed(0, 16)
            .mapToObj(length -> Arrays.stream(values())
                    .filter(name -> name.text.length() == length)
                    .toArray(PropertyName[]::new))
            .toArray(PropertyName[][]::new);

    private final String text;

    @SuppressWarnings("ImmutableEnumChecker") // it never leaves this class
    private final byte[] ascii;

    PropertyName(String text) {
        this.text = text;
        this.ascii = text.getBytes(US_ASCII);
    }

    public String text() {
        return text;
    }

    static @Nullable PropertyName match(byte[] source, int from, int to) {
        if (to - from < BY_LENGTH.length) {
            for (PropertyName candidate : BY_LENGTH[to - from]) {
                if (candidate.isAt(source, from)) {
                    return candidate;
                }
            }
        }
        return null;
    }

    private boolean isAt(byte[] source, int from) {
        for (int i = 0; i < ascii.length; i++) {
            if (source[from + i] != ascii[i]) {
                return false;
            }
        }
        return true;
    }
}
