package io.keelmq.protocol.internal.frame;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;

/** Builds and reads frames for tests. */
public final class Frames {
    private Frames() {}

    public static FrameView view(byte[] frame) {
        ByteBuffer bytes = ByteBuffer.wrap(frame);
        assertThat(FrameLayout.frameBytes(bytes, 0)).isEqualTo(frame.length);
        return new FrameView().wrap(bytes, 0, frame.length);
    }

    public static Frame read(byte[] frame) {
        return view(frame).toFrame();
    }

    public static Frame overTheWire(Frame frame) {
        return read(FrameWriter.encode(frame, HeaderEncoding.JSON));
    }

    static byte[] withHeader(int encoding, byte[] header) {
        return ByteBuffer.allocate(8 + header.length)
                .putInt(4 + header.length)
                .putInt((encoding << 24) | header.length)
                .put(header)
                .array();
    }

    /** Single quotes stand for double ones. */
    static byte[] json(String header) {
        return withHeader(0, header.replace('\'', '"').getBytes(UTF_8));
    }
}
