package io.keelmq.protocol.internal.frame;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Objects;

/**
 * Parses and writes the binary frame header, which RocketMQ calls ROCKETMQ. It is big-endian, and lengths count UTF-8 bytes.
 *
 * <pre>
 *  0      2          3         5        9      13
 *  | code | language | version | opaque | flag | length 4 | remark | length 4 | entries |
 *  an entry: | length 2 | name | length 4 | value |
 * </pre>
 */
final class BinaryHeader {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle SHORTS = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);
    private static final int OPAQUE_AT = 5;
    private static final int FLAG_AT = 9;
    private static final int REMARK_LENGTH_AT = 13;
    private static final int JAVA = 0;

    private BinaryHeader() {}

    /** The array must have spare bytes after the header, because a length is read before it is checked. */
    static void parse(byte[] header, int length, ParsedHeader parsed) {
        parsed.code = (short) SHORTS.get(header, 0);
        parsed.opaque = (int) INTS.get(header, OPAQUE_AT);
        parsed.flag = (int) INTS.get(header, FLAG_AT);
        parsed.remarkFrom = REMARK_LENGTH_AT + Integer.BYTES;
        parsed.remarkTo = endOf(parsed.remarkFrom, (int) INTS.get(header, REMARK_LENGTH_AT), length);
        int at = parsed.remarkTo + Integer.BYTES;
        int end = endOf(at, (int) INTS.get(header, parsed.remarkTo), length);
        while (at < end) {
            int nameTo = endOf(at + Short.BYTES, (short) SHORTS.get(header, at), end);
            int valueFrom = nameTo + Integer.BYTES;
            int valueTo = endOf(valueFrom, (int) INTS.get(header, nameTo), end);
            if (valueTo > valueFrom) { // an empty value stands for null
                parsed.addField(header, at + Short.BYTES, nameTo, valueFrom, valueTo);
            }
            at = valueTo;
        }
    }

    private static int endOf(int from, int count, int limit) {
        if (count < 0 || count > limit - from) {
            throw new MalformedFrameException("a length in a binary header points past its end");
        }
        return from + count;
    }

    static void write(Frame frame, ByteSink out) {
        if (frame.code() != (short) frame.code()) {
            throw new IllegalArgumentException("the code " + frame.code() + " does not fit a binary header");
        }
        out.int16(frame.code())
                .int8(JAVA)
                .int16(FrameLayout.VERSION)
                .int32(frame.opaque())
                .int32(frame.flag());
        byte[] remark = Objects.requireNonNullElse(frame.remark(), "").getBytes(UTF_8);
        out.int32(remark.length).put(remark);
        int lengthAt = out.length();
        out.int32(0);
        frame.fields().forEach((name, value) -> {
            byte[] nameBytes = name.getBytes(UTF_8);
            byte[] valueBytes = value.getBytes(UTF_8);
            out.int16(nameBytes.length).put(nameBytes).int32(valueBytes.length).put(valueBytes);
        });
        out.setInt32(lengthAt, out.length() - lengthAt - Integer.BYTES);
    }
}
