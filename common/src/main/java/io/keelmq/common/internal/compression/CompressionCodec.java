package io.keelmq.common.internal.compression;

import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import io.keelmq.message.internal.SysFlag;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import net.jpountz.lz4.LZ4FrameInputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Compresses and decompresses message bodies with zlib, LZ4 or zstd. The optional libraries are referenced only from
 * nested classes, which load on first use.
 */
public enum CompressionCodec {
    ZLIB("zlib", SysFlag.COMPRESSION_ZLIB, "the JDK"),
    LZ4("LZ4", SysFlag.COMPRESSION_LZ4, "at.yawk.lz4:lz4-java"),
    ZSTD("zstd", SysFlag.COMPRESSION_ZSTD, "com.github.luben:zstd-jni");

    final String title;
    final int typeFlag;
    private final String library;

    CompressionCodec(String title, int typeFlag, String library) {
        this.title = title;
        this.typeFlag = typeFlag;
        this.library = library;
    }

    /** Returns the codec of a compressed record; null if its type is unknown. */
    static @Nullable CompressionCodec of(int sysFlag) {
        int type = sysFlag & SysFlag.COMPRESSION_MASK;
        return type == 0
                ? ZLIB
                : Arrays.stream(values())
                        .filter(codec -> codec.typeFlag == type)
                        .findAny()
                        .orElse(null);
    }

    String missingLibraryMessage() {
        return title + " compression needs " + library + " on the class path";
    }

    /** Throws {@link LinkageError} if the library is missing. */
    OutputStream compressInto(OutputStream out) throws IOException {
        return switch (this) {
            case ZLIB -> new DeflaterOutputStream(out);
            case LZ4 -> Lz4.compressInto(out);
            case ZSTD -> Zstd.compressInto(out);
        };
    }

    /** Throws {@link LinkageError} if the library is missing. */
    InputStream decompress(InputStream in) throws IOException {
        return switch (this) {
            case ZLIB -> new InflaterInputStream(in);
            case LZ4 -> Lz4.decompress(in);
            case ZSTD -> Zstd.decompress(in);
        };
    }

    private static final class Lz4 {
        static OutputStream compressInto(OutputStream out) throws IOException {
            return new LZ4FrameOutputStream(out, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB);
        }

        static InputStream decompress(InputStream in) throws IOException {
            return new LZ4FrameInputStream(in);
        }
    }

    private static final class Zstd {
        static OutputStream compressInto(OutputStream out) throws IOException {
            return new ZstdOutputStream(out);
        }

        static InputStream decompress(InputStream in) throws IOException {
            return new ZstdInputStream(in);
        }
    }
}
