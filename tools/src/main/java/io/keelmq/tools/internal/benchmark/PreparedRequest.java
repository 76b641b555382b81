package io.keelmq.tools.internal.benchmark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameLayout;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Holds an encoded request whose id and field values the benchmark overwrites in place. The protocol module's encoder
 * cannot do this, because it neither reports where a value is nor varies the field order.
 */
final class PreparedRequest {
    private record Field(String name, String value) {}

    /** Adding this gives every request id ten digits, so one id can replace another in a JSON header. */
    private static final int OPAQUE_BASE = 1_000_000_000;

    private static final int OPAQUE_DIGITS = 10;

    private static final List<String> JSON_KEYS =
            List.of("code", "extFields", "flag", "language", "opaque", "serializeTypeCurrentRPC", "version");

    /** One char for each byte of the header. */
    private final StringBuilder header = new StringBuilder(400);

    private final Map<String, Integer> valueAt = new HashMap<>();
    private final boolean binary;
    private final int flag;
    private final byte[] bytes;
    private int opaqueAt;

    /** Encodes the request up to its body, which the caller appends. The fields must be ASCII without quotes. */
    PreparedRequest(Frame request, int bodyBytes, HeaderStyle style, int order) {
        int code = request.code();
        flag = request.isOneWay() ? FrameLayout.ONE_WAY_FLAG : 0;
        List<Field> fields = new ArrayList<>();
        request.fields().forEach((name, value) -> fields.add(new Field(name, value)));
        binary = style.encoding() == HeaderEncoding.BINARY;
        if (binary) {
            appendBinary(code, style.arrange(fields, order));
        } else {
            appendJson(code, style.arrange(fields, order), style.arrange(JSON_KEYS, order));
        }
        bytes = ByteBuffer.allocate(FrameLayout.PREFIX_BYTES + header.length())
                .putInt(Integer.BYTES + header.length() + bodyBytes)
                .putInt((binary ? 1 << 24 : 0) | header.length())
                .put(header.toString().getBytes(ISO_8859_1))
                .array();
    }

    private void appendBinary(int code, List<Field> fields) {
        appendNumber(code, 2);
        appendNumber(0, 1); // language: Java
        appendNumber(FrameLayout.VERSION, 2);
        opaqueAt = position();
        appendNumber(0, 4);
        appendNumber(flag, 4);
        appendNumber(0, 4); // no remark
        appendNumber(
                fields.stream()
                        .mapToInt(field ->
                                6 + field.name().length() + field.value().length())
                        .sum(),
                4);
        for (Field field : fields) {
            appendNumber(field.name().length(), 2);
            header.append(field.name());
            appendNumber(field.value().length(), 4);
            valueAt.put(field.name(), position());
            header.append(field.value());
        }
    }

    private void appendNumber(int value, int byteCount) {
        for (int shift = 8 * (byteCount - 1); shift >= 0; shift -= 8) {
            header.append((char) ((value >>> shift) & 0xFF));
        }
    }

    private void appendJson(int code, List<Field> fields, List<String> keys) {
        char separator = '{';
        for (String key : keys) {
            header.append(separator).append('"').append(key).append("\":");
            separator = ',';
            switch (key) {
                case "code" -> header.append(code);
                case "extFields" -> appendJsonFields(fields);
                case "flag" -> header.append(flag);
                case "language" -> header.append("\"JAVA\"");
                case "version" -> header.append(FrameLayout.VERSION);
                case "opaque" -> {
                    opaqueAt = position();
                    header.append(OPAQUE_BASE);
                }
                default -> header.append("\"JSON\"");
            }
        }
        header.append('}');
    }

    private void appendJsonFields(List<Field> fields) {
        char separator = '{';
        for (Field field : fields) {
            header.append(separator).append('"').append(field.name()).append("\":\"");
            separator = ',';
            valueAt.put(field.name(), position());
            header.append(field.value().replace("\1", "\\u0001").replace("\2", "\\u0002"))
                    .append('"');
        }
        header.append('}');
    }

    private int position() {
        return FrameLayout.PREFIX_BYTES + header.length();
    }

    byte[] bytes() {
        return bytes;
    }

    /** Returns the index of the field's value in {@link #bytes}. */
    int valueAt(String field) {
        return requireNonNull(valueAt.get(field));
    }

    /** Returns the index in {@link #bytes} just after {@code text}, which the field's value contains. */
    int indexAfter(String field, String text) {
        return FrameLayout.PREFIX_BYTES
                + header.indexOf(text, valueAt(field) - FrameLayout.PREFIX_BYTES)
                + text.length();
    }

    /** Returns the id of the request that this response belongs to. */
    static int idOf(FrameView response) {
        return response.opaque() - OPAQUE_BASE;
    }

    void setId(int id) {
        int opaque = OPAQUE_BASE + id;
        if (binary) {
            for (int i = 0; i < Integer.BYTES; i++) {
                bytes[opaqueAt + i] = (byte) (opaque >>> (24 - 8 * i));
            }
        } else {
            setDigits(opaqueAt, OPAQUE_DIGITS, opaque);
        }
    }

    void setDigits(int at, int digits, long value) {
        long rest = value;
        for (int i = digits - 1; i >= 0; i--, rest /= 10) {
            bytes[at + i] = (byte) ('0' + rest % 10);
        }
    }

    void setText(int at, String ascii) {
        System.arraycopy(ascii.getBytes(ISO_8859_1), 0, bytes, at, ascii.length());
    }

    static int digitsOf(long number) {
        int digits = 1;
        for (long rest = number; rest >= 10; rest /= 10) {
            digits++;
        }
        return digits;
    }
}
