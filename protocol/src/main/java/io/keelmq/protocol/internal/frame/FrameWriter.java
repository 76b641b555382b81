package io.keelmq.protocol.internal.frame;

/**
 * Writes the length prefix and header of frames. Hot paths write their own fields between {@link #beginResponse} and
 * {@link #endJson}.
 */
public final class FrameWriter {
    private static final byte[] CODE = ByteSink.ascii("{\"code\":");
    private static final byte[] OPAQUE = ByteSink.ascii(",\"opaque\":");
    private static final byte[] FLAG = ByteSink.ascii(",\"flag\":");
    private static final byte[] REMARK = ByteSink.ascii(",\"remark\":\"");
    private static final String FIELDS_TEXT =
            ",\"language\":\"JAVA\",\"version\":" + FrameLayout.VERSION + ",\"extFields\":{";
    private static final byte[] FIELDS = ByteSink.ascii(FIELDS_TEXT);
    private static final byte[] RESPONSE_FIELDS =
            ByteSink.ascii(",\"flag\":" + FrameLayout.RESPONSE_FLAG + FIELDS_TEXT);

    private FrameWriter() {}

    /** Encodes the whole frame. */
    public static byte[] encode(Frame frame, HeaderEncoding encoding) {
        ByteSink out = new ByteSink();
        writeHeader(frame, encoding, out);
        return out.put(frame.body()).toArray();
    }

    /**
     * Writes everything but the body. Throws {@link IllegalArgumentException} if the frame is larger than peers accept.
     */
    public static void writeHeader(Frame frame, HeaderEncoding encoding, ByteSink out) {
        if (encoding == HeaderEncoding.BINARY) {
            int start = begin(out);
            BinaryHeader.write(frame, out);
            finish(out, start, FrameLayout.BINARY_ENCODING, frame.body().length);
        } else {
            writeJsonHeader(frame, frame.body().length, out);
        }
    }

    /** Like {@link #writeHeader}, for a body of this size that the caller writes. */
    public static void writeJsonHeader(Frame frame, int bodyBytes, ByteSink out) {
        int start = begin(out);
        out.put(CODE)
                .decimal(frame.code())
                .put(OPAQUE)
                .decimal(frame.opaque())
                .put(FLAG)
                .decimal(frame.flag());
        String remark = frame.remark();
        if (remark != null) {
            out.put(REMARK).escaped(remark).int8('"');
        }
        out.put(FIELDS);
        int firstField = out.length();
        frame.fields().forEach((name, value) -> {
            if (out.length() > firstField) {
                out.int8(',');
            }
            out.int8('"')
                    .escaped(name)
                    .int8('"')
                    .int8(':')
                    .int8('"')
                    .escaped(value)
                    .int8('"');
        });
        endJson(out, start, bodyBytes);
    }

    /** Writes a JSON response up to where its first field goes, and returns where it starts. */
    public static int beginResponse(ByteSink out, int code, int opaque) {
        int start = begin(out);
        out.put(CODE).decimal(code).put(OPAQUE).decimal(opaque).put(RESPONSE_FIELDS);
        return start;
    }

    /** Closes a JSON header after its last field. */
    public static void endJson(ByteSink out, int start, int bodyBytes) {
        out.int8('}').int8('}');
        finish(out, start, FrameLayout.JSON_ENCODING, bodyBytes);
    }

    private static int begin(ByteSink out) {
        return out.int32(0).int32(0).length() - FrameLayout.PREFIX_BYTES;
    }

    private static void finish(ByteSink out, int start, int encoding, int bodyBytes) {
        int headerBytes = out.length() - start - FrameLayout.PREFIX_BYTES;
        long frameBytes = (long) FrameLayout.PREFIX_BYTES + headerBytes + bodyBytes;
        if (frameBytes > FrameLayout.MAX_FRAME_BYTES || headerBytes > FrameLayout.MAX_HEADER_BYTES) {
            throw new IllegalArgumentException(
                    "a frame of %d bytes with a header of %d is too large; the limits are %d and %d"
                            .formatted(
                                    frameBytes,
                                    headerBytes,
                                    FrameLayout.MAX_FRAME_BYTES,
                                    FrameLayout.MAX_HEADER_BYTES));
        }
        out.setInt32(start, (int) frameBytes - Integer.BYTES);
        out.setInt32(start + Integer.BYTES, (encoding << 24) | headerBytes);
    }
}
