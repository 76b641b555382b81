package io.keelmq.commitlog.internal.disk;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Implements {@link DiskFile} on a {@link FileChannel}. */
final class SystemFile implements DiskFile {
    /** The JDK copies heap bytes through a direct buffer of their size, and keeps it for the thread's life. */
    private static final int MAX_HEAP_TRANSFER_BYTES = 256 << 10;

    private final Path path;
    private final FileChannel channel;

    SystemFile(Path path, FileChannel channel) {
        this.path = path;
        this.channel = channel;
    }

    @Override
    public void write(ByteBuffer source, long filePosition) throws IOException {
        for (long at = filePosition; source.hasRemaining(); ) {
            int written = channel.write(nextPart(source), at);
            source.position(source.position() + written);
            at += written;
        }
    }

    @Override
    public void read(ByteBuffer target, long filePosition) throws IOException {
        for (long at = filePosition; target.hasRemaining(); ) {
            int read = channel.read(nextPart(target), at);
            if (read < 0) {
                target.put(new byte[target.remaining()]);
                return;
            }
            target.position(target.position() + read);
            at += read;
        }
    }

    private static ByteBuffer nextPart(ByteBuffer whole) {
        return whole.slice(
                whole.position(),
                whole.isDirect() ? whole.remaining() : Math.min(whole.remaining(), MAX_HEAP_TRANSFER_BYTES));
    }

    @Override
    public long size() throws IOException {
        return channel.size();
    }

    @Override
    public void extendTo(long sizeBytes) throws IOException {
        if (channel.size() < sizeBytes) {
            try (var file = new RandomAccessFile(path.toFile(), "rw")) {
                file.setLength(sizeBytes);
            }
        }
    }

    @Override
    public void flush() throws IOException {
        flush(path, channel, false);
    }

    static void flush(Path path, FileChannel channel, boolean withMetadata) throws FlushFailedException {
        try {
            channel.force(withMetadata);
        } catch (IOException e) {
            throw new FlushFailedException(path, e);
        }
    }

    @Override
    public Mapping map(int sizeBytes) throws IOException {
        return Mappings.readOnly(channel, sizeBytes);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
