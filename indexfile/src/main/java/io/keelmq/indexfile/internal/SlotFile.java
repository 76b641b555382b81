package io.keelmq.indexfile.internal;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.EntryFile;
import io.keelmq.commitlog.internal.disk.RangeReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/** Writes and reads the header and hash slots of an IndexFile, with a checksum file that covers each block of slots. */
record SlotFile(Disk disk, Path path, Path sumsPath, IndexLayout layout, long seed) {
    static final int BLOCK_SLOTS = 1024;
    private static final int CHUNK_SLOTS = 64 * BLOCK_SLOTS;

    void write(IndexState state, int[] slots) throws IOException {
        ByteBuffer sums = ByteBuffer.allocate((slots.length / BLOCK_SLOTS + 1) * Long.BYTES);
        ByteBuffer chunk = ByteBuffer.allocate(Math.min(slots.length, CHUNK_SLOTS) * Integer.BYTES);
        int usedSlots = 0;
        try (DiskFile file = DiskOperations.openSized(disk, path, layout.fileBytes())) {
            for (int first = 0; first < slots.length; first += CHUNK_SLOTS) {
                int count = Math.min(CHUNK_SLOTS, slots.length - first);
                chunk.clear().asIntBuffer().put(slots, first, count);
                for (int block = 0; block < count; block += BLOCK_SLOTS) {
                    int bytes = Math.min(BLOCK_SLOTS, count - block) * Integer.BYTES;
                    sums.putLong(sum(first + block, chunk.slice(block * Integer.BYTES, bytes)));
                }
                file.write(chunk.limit(count * Integer.BYTES), layout.slotAt(first));
            }
            for (int slot : slots) {
                usedSlots += slot == 0 ? 0 : 1;
            }
            file.write(
                    ByteBuffer.allocate(IndexLayout.HEADER_BYTES)
                            .putLong(state.firstTimeMillis())
                            .putLong(state.lastTimeMillis())
                            .putLong(state.firstPosition())
                            .putLong(state.lastPosition())
                            .putInt(usedSlots)
                            .putInt(state.nextEntry())
                            .flip(),
                    0);
        }
        try (DiskFile file = DiskOperations.openSized(disk, sumsPath, 0)) {
            file.write(sums.flip(), 0);
        }
    }

    /** Returns the number of a slot's newest entry, or -1 if its block is missing or damaged. */
    int read(int slot, RangeReader reader) throws IOException {
        int first = slot - slot % BLOCK_SLOTS;
        int bytes = Math.min(BLOCK_SLOTS, layout.slots() - first) * Integer.BYTES;
        try {
            ByteBuffer block = ByteBuffer.wrap(reader.read(path, layout.slotAt(first), bytes));
            byte[] expected = reader.read(sumsPath, (long) (first / BLOCK_SLOTS) * Long.BYTES, Long.BYTES);
            return sum(first, block) == ByteBuffer.wrap(expected).getLong()
                    ? block.getInt((slot - first) * Integer.BYTES)
                    : -1;
        } catch (NoSuchFileException e) {
            return -1;
        }
    }

    private long sum(int firstSlot, ByteBuffer block) {
        CRC32C crc = new CRC32C();
        crc.update(block);
        return EntryFile.mix(EntryFile.mix(seed, firstSlot + 1L), crc.getValue());
    }
}
