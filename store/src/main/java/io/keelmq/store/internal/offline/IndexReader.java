package io.keelmq.store.internal.offline;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.EntryFile;
import io.keelmq.indexfile.internal.IndexLayout;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * Reads the raw header, slots and entries of an IndexFile, whichever broker wrote it; see {@link IndexLayout}. It keeps
 * no file open.
 */
public final class IndexReader {
    /** {@code nextEntry} is the number of entries plus one. */
    public record Header(
            long firstTimeMillis,
            long lastTimeMillis,
            long firstPosition,
            long lastPosition,
            int usedSlots,
            int nextEntry) {}

    public record Entry(int number, int keyHash, long position, int seconds, int previous) {}

    private static final int CHUNK_ENTRIES = 8192;
    private static final int CHUNK_SLOTS = 65_536;

    private final Disk disk;
    private final Path path;
    private final IndexLayout layout;
    private final Header header;
    private ByteBuffer chunk = ByteBuffer.allocate(0);
    private int chunkStart;

    IndexReader(Disk disk, Path path, IndexLayout layout) throws IOException {
        this.disk = disk;
        this.path = path;
        this.layout = layout;
        ByteBuffer in = read(0, IndexLayout.HEADER_BYTES);
        header = new Header(in.getLong(), in.getLong(), in.getLong(), in.getLong(), in.getInt(), in.getInt());
    }

    Path path() {
        return path;
    }

    Header header() {
        return header;
    }

    /** Returns the header's entry count, limited to the possible range. */
    int nextEntry() {
        return Math.max(1, Math.min(header.nextEntry(), layout.entries()));
    }

    long byteOf(int entry) {
        return layout.entriesAt() + (long) entry * EntryFile.ENTRY_BYTES;
    }

    Entry entry(int number) throws IOException {
        if (number < chunkStart || number >= chunkStart + chunk.capacity() / EntryFile.ENTRY_BYTES) {
            chunkStart = number;
            chunk = read(byteOf(number), Math.min(CHUNK_ENTRIES, layout.entries() - number) * EntryFile.ENTRY_BYTES);
        }
        chunk.position((number - chunkStart) * EntryFile.ENTRY_BYTES);
        return new Entry(number, chunk.getInt(), chunk.getLong(), chunk.getInt(), chunk.getInt());
    }

    /** The first slot that does not hold what is expected; -1 if all do. */
    int firstWrongSlot(int[] expected) throws IOException {
        for (int first = 0; first < expected.length; first += CHUNK_SLOTS) {
            int count = Math.min(CHUNK_SLOTS, expected.length - first);
            ByteBuffer slots = read(layout.slotAt(first), count * Integer.BYTES);
            for (int slot = first; slot < first + count; slot++) {
                if (slots.getInt() != expected[slot]) {
                    return slot;
                }
            }
        }
        return -1;
    }

    private ByteBuffer read(long at, int bytes) throws IOException {
        ByteBuffer content = ByteBuffer.allocate(bytes);
        try (DiskFile file = disk.openToRead(path)) {
            file.read(content, at);
        }
        return content.flip();
    }
}
