package io.keelmq.message.internal;

import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stores a message's binary key, binary headers and null body in text properties, which RocketMQ and its clients pass
 * on unchanged. Bytes are written in Base64 without padding.
 *
 * <pre>
 * __KEEL_KEY        :key                   the colon keeps an empty key's property from being dropped
 * __KEEL_HDRS       name:value;name;...    a header without a colon has a null value
 * __KEEL_NULL_BODY  1                      counts only if the body is empty
 * </pre>
 *
 * <p>Any client can set these properties, so a malformed one reads as absent.
 */
public final class BinaryFields {
    private static final Base64.Encoder ENCODER = Base64.getEncoder().withoutPadding();
    private static final String BEFORE_VALUE = ":";
    private static final String HEADER_END = ";";

    private BinaryFields() {}

    /** Whether a message with these properties has a binary key, binary headers or a null body. */
    public static boolean areUsedIn(PropertyBuffer properties) {
        return properties.has(PropertyName.BINARY_KEY)
                || properties.has(PropertyName.BINARY_HEADERS)
                || properties.has(PropertyName.NULL_BODY);
    }

    /** Returns the key as its property and the key index hold it. */
    public static String encodeKey(byte[] key) {
        return BEFORE_VALUE + ENCODER.encodeToString(key);
    }

    static byte @Nullable [] decodeKey(@Nullable String text) {
        try {
            return text != null && text.startsWith(BEFORE_VALUE) ? decode(text.substring(1)) : null;
        } catch (IllegalArgumentException notBase64) {
            return null;
        }
    }

    static String encodeHeaders(List<Header> headers) {
        StringBuilder text = new StringBuilder();
        for (Header header : headers) {
            text.append(ENCODER.encodeToString(header.name()));
            byte[] value = header.value();
            if (value != null) {
                text.append(BEFORE_VALUE).append(ENCODER.encodeToString(value));
            }
            text.append(HEADER_END);
        }
        return text.toString();
    }

    static List<Header> decodeHeaders(@Nullable String text) {
        if (text == null || !text.endsWith(HEADER_END)) {
            return List.of();
        }
        List<Header> headers = new ArrayList<>();
        try {
            for (String header : text.substring(0, text.length() - 1).split(HEADER_END, -1)) {
                String[] parts = header.split(BEFORE_VALUE, 2);
                headers.add(new Header(decode(parts[0]), parts.length == 1 ? null : decode(parts[1])));
            }
        } catch (IllegalArgumentException notBase64) {
            return List.of();
        }
        return headers;
    }

    private static byte[] decode(String text) {
        return Base64.getDecoder().decode(text);
    }
}
