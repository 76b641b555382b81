package io.keelmq.common.internal.compression;

import io.keelmq.message.internal.SysFlag;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Optional;

/** Holds a message body as it is stored, and decompresses it within a size limit. */
public final class MessageBody {
    /** Four times the largest body that clients send by default. A few kilobytes of zlib can inflate to gigabytes. */
    public static final int DEFAULT_MAX_INFLATED_BYTES = 16 << 20;

    private final byte[] stored;
    private final int sysFlag;
    private final int maxInflatedBytes;

    public MessageBody(byte[] stored, int sysFlag, int maxInflatedBytes) {
        this.maxInflatedBytes = maxInflatedBytes;
        this.stored = stored;
        this.sysFlag = sysFlag;
    }

    /**
     * Returns the system flags for the named {@link #compression}. Throws {@link IllegalArgumentException} if the name
     * is unknown.
     */
    public static int sysFlagOf(String compression) {
        return Arrays.stream(CompressionCodec.values())
                .filter(codec -> codec.title.equalsIgnoreCase(compression))
                .map(codec -> SysFlag.COMPRESSED | codec.typeFlag)
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("the compression must be zlib, LZ4 or zstd"));
    }

    /** Returns the stored bytes, without a copy. */
    public byte[] stored() {
        return stored;
    }

    /** Returns {@code zlib}, {@code LZ4}, {@code zstd} or {@code unknown}; empty if the body is not compressed. */
    public Optional<String> compression() {
        CompressionCodec codec = CompressionCodec.of(sysFlag);
        return isCompressed() ? Optional.of(codec == null ? "unknown" : codec.title) : Optional.empty();
    }

    public boolean isCompressed() {
        return (sysFlag & SysFlag.COMPRESSED) != 0;
    }

    /** Returns the body that the producer wrote. If this throws, {@link #stored} is still available. */
    public byte[] decompressed() throws IOException {
        if (!isCompressed()) {
            return stored;
        }
        CompressionCodec codec = CompressionCodec.of(sysFlag);
        if (codec == null) {
            throw new IOException("the body has an unknown compression");
        }
        byte[] decompressed;
        try (InputStream inflated = codec.decompress(new ByteArrayInputStream(stored))) {
            decompressed = inflated.readNBytes(maxInflatedBytes + 1);
        } catch (IOException | RuntimeException e) {
            throw new IOException("the body is marked as " + codec.title + " but is not: " + e.getMessage(), e);
        } catch (LinkageError e) {
            throw new IOException("the body's " + codec.missingLibraryMessage(), e);
        }
        if (decompressed.length > maxInflatedBytes) {
            throw new IOException("the body inflates to more than " + maxInflatedBytes + " bytes (maxInflatedBytes)");
        }
        return decompressed;
    }
}
