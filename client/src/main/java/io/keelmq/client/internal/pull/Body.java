package io.keelmq.client.internal.pull;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.message.internal.SysFlag;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.zip.InflaterInputStream;

/** A message's body, as stored. */
public final class Body {
    /** Four times the largest body that clients send by default. A few kilobytes of zlib can claim gigabytes. */
    static final int MAX_INFLATED_BYTES = 16 << 20;

    private final byte[] stored;
    private final int sysFlag;

    public Body(byte[] stored, int sysFlag) {
        this.stored = stored;
        this.sysFlag = sysFlag;
    }

    /** The bytes in the record, not copied. */
    public byte[] stored() {
        return stored;
    }

    /** {@code zlib}, {@code LZ4}, {@code zstd} or {@code unknown}; empty if the body is stored as it was written. */
    public Optional<String> compression() {
        if ((sysFlag & SysFlag.COMPRESSED) == 0) {
            return Optional.empty();
        }
        return Optional.of(
                switch (sysFlag & SysFlag.COMPRESSION_MASK) {
                    case 0, SysFlag.COMPRESSION_ZLIB -> "zlib";
                    case SysFlag.COMPRESSION_LZ4 -> "LZ4";
                    case SysFlag.COMPRESSION_ZSTD -> "zstd";
                    default -> "unknown";
                });
    }

    /** What the producer wrote. Throws if that is not to be had; {@link #stored} still is. */
    public byte[] plain() throws ClientException {
        Optional<String> compression = compression();
        if (compression.isEmpty()) {
            return stored;
        }
        if (!compression.get().equals("zlib")) {
            throw new ClientException("the body has " + compression.get() + " compression, and only zlib can be read");
        }
        byte[] plain;
        try (InputStream inflated = new InflaterInputStream(new ByteArrayInputStream(stored))) {
            plain = inflated.readNBytes(MAX_INFLATED_BYTES + 1);
        } catch (IOException e) {
            throw new ClientException("the body is marked as zlib but is not: " + e.getMessage(), e);
        }
        if (plain.length > MAX_INFLATED_BYTES) {
            throw new ClientException("the body inflates to more than " + (MAX_INFLATED_BYTES >> 20) + " MiB");
        }
        return plain;
    }
}
