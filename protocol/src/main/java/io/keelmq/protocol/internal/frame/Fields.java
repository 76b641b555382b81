package io.keelmq.protocol.internal.frame;

import io.keelmq.protocol.internal.ProtocolException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads the named header fields of a frame. A missing or malformed field throws {@link ProtocolException}. As in
 * RocketMQ, an empty optional number counts as absent.
 */
public interface Fields {
    @Nullable
    String find(String name);

    default String text(String name) {
        String value = find(name);
        if (value == null) {
            throw ProtocolException.invalidFormat("the field " + name + " is missing");
        }
        return value;
    }

    default String text(String name, String fallback) {
        return Objects.requireNonNullElse(find(name), fallback);
    }

    default long int64(String name) {
        return parse(name, text(name), Long.MIN_VALUE, Long.MAX_VALUE);
    }

    default long int64(String name, long fallback) {
        String value = find(name);
        return value == null || value.isEmpty() ? fallback : parse(name, value, Long.MIN_VALUE, Long.MAX_VALUE);
    }

    default int int32(String name) {
        return (int) parse(name, text(name), Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    default int int32(String name, int fallback) {
        String value = find(name);
        return value == null || value.isEmpty()
                ? fallback
                : (int) parse(name, value, Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    default boolean bool(String name, boolean fallback) {
        String value = find(name);
        return value == null ? fallback : Boolean.parseBoolean(value);
    }

    /** Reads the value of the named field as a whole number from {@code min} to {@code max}. */
    static long parse(String name, String value, long min, long max) {
        long number;
        try {
            number = Long.parseLong(value);
        } catch (NumberFormatException e) {
            throw ProtocolException.invalidFormat("the field " + name + " is not a whole number");
        }
        if (number < min || number > max) {
            throw ProtocolException.invalidFormat("the field " + name + " is out of range");
        }
        return number;
    }
}
