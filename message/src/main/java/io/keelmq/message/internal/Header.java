package io.keelmq.message.internal;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Holds one binary header of a message, as Kafka and AMQP have them. The name may be empty, and the value empty or null.
 * The arrays are not copied.
 */
@SuppressWarnings("ArrayRecordComponent") // equals and hashCode compare the contents
public record Header(byte[] name, byte @Nullable [] value) {
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Header header && Arrays.equals(name, header.name) && Arrays.equals(value, header.value);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(name) + Arrays.hashCode(value);
    }

    @Override
    public String toString() {
        return HexFormat.of().formatHex(name) + "="
                + (value == null ? "null" : HexFormat.of().formatHex(value));
    }
}
