package io.keelmq.common.internal.compression;

import io.keelmq.message.internal.SysFlag;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Compresses a producer's message bodies, if they are large enough and get smaller. Thread-safe. */
public final class Compressor {
    /** Holds the body to send, and the system flags that describe its compression. */
    public record Result(ByteBuffer body, int sysFlag) {}

    private final @Nullable CompressionCodec codec;
    private final int minBytes;

    /** A null codec turns compression off. Throws {@link IllegalStateException} if the codec's library is missing. */
    public Compressor(@Nullable CompressionCodec codec, int minBytes) {
        this.minBytes = minBytes;
        this.codec = codec;
        if (codec != null) {
            try {
                var unused = compress(codec, ByteBuffer.allocate(1));
            } catch (LinkageError e) {
                throw new IllegalStateException(codec.missingLibraryMessage(), e);
            }
        }
    }

    public Result compressIfSmaller(ByteBuffer body) {
        if (codec != null && body.remaining() >= minBytes) {
            byte[] packed = compress(codec, body);
            if (packed.length < body.remaining()) {
                return new Result(ByteBuffer.wrap(packed), SysFlag.COMPRESSED | codec.typeFlag);
            }
        }
        return new Result(body, 0);
    }

    private static byte[] compress(CompressionCodec codec, ByteBuffer body) {
        byte[] plain = new byte[body.remaining()];
        body.get(body.position(), plain);
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = codec.compressInto(packed)) {
            out.write(plain);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return packed.toByteArray();
    }
}
