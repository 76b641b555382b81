package io.keelmq.commitlog.internal.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Finds the last non-zero byte of a sparse file. It uses direct I/O where possible: 1 GiB of holes then takes about 50
 * ms, while reading it through the page cache takes a second and evicts as much real data.
 */
final class DataEnd {
    private static final int CHUNK_BYTES = 256 << 10;
    private static final int ALIGNMENT_BYTES = 4096;

    private DataEnd() {}

    static synchronized long of(Path file) throws IOException {
        try (FileChannel cached = FileChannel.open(file, StandardOpenOption.READ)) {
            long end;
            try (FileChannel direct = FileChannel.open(file, StandardOpenOption.READ, directOption())) {
                end = searchBackwards(direct);
            } catch (IOException | UnsupportedOperationException | ReflectiveOperationException noDirectReads) {
                return searchBackwards(cached);
            }
            // After a failed fsync, the page cache can hold bytes that the disk does not.
            for (int more; (more = dataBytesAt(cached, end)) > 0; ) {
                end += more;
            }
            return end;
        }
    }

    private static OpenOption directOption() throws ReflectiveOperationException {
        return (OpenOption) Class.forName("com.sun.nio.file.ExtendedOpenOption")
                .getField("DIRECT")
                .get(null);
    }

    private static long searchBackwards(FileChannel channel) throws IOException {
        for (long at = channel.size() / CHUNK_BYTES * CHUNK_BYTES; at >= 0; at -= CHUNK_BYTES) {
            int dataBytes = dataBytesAt(channel, at);
            if (dataBytes > 0) {
                return at + dataBytes;
            }
        }
        return 0;
    }

    private static int dataBytesAt(FileChannel channel, long at) throws IOException {
        ByteBuffer chunk = Buffers.CHUNK.clear().limit(CHUNK_BYTES);
        long available = Math.min(CHUNK_BYTES, channel.size() - at);
        while (chunk.position() < available) {
            if (channel.read(chunk, at + chunk.position()) < 0) {
                break;
            }
        }
        int count = chunk.flip().limit();
        if (chunk.mismatch(Zeros.of(count)) < 0) {
            return 0;
        }
        while (chunk.get(count - 1) == 0) {
            count--;
        }
        return count;
    }

    private static final class Buffers {
        static final ByteBuffer CHUNK =
                ByteBuffer.allocateDirect(CHUNK_BYTES + 2 * ALIGNMENT_BYTES).alignedSlice(ALIGNMENT_BYTES);
    }
}
