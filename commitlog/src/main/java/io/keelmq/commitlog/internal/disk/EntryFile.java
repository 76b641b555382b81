package io.keelmq.commitlog.internal.disk;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes a file of 20-byte entries, as ConsumeQueues and IndexFiles have, together with a checksum file that
 * has 8 bytes per block of {@link #BLOCK_ENTRIES} entries. It keeps no file open, so any number can exist.
 *
 * <p>A block's checksum is the sum of a hash of each entry, its index and the seed, so it can be updated entry by
 * entry. The checksum of the unfinished block, the <i>open sum</i>, is kept by the caller and in the checkpoint. A
 * queue with little traffic therefore has no checksum file to write and flush.
 *
 * @param seed differs for each file, so that valid bytes in the wrong file fail the checksum
 */
public record EntryFile(Disk disk, Path path, Path sumsPath, long fileBytes, long entriesAt, int capacity, long seed) {
    public static final int ENTRY_BYTES = 20;
    public static final int BLOCK_ENTRIES = 256;

    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final long ODD = 0x9E3779B97F4A7C15L;

    public static long mix(long hash, long value) {
        long product = (hash ^ value) * ODD;
        return product ^ (product >>> 29);
    }

    public static int blockStart(int index) {
        return index - index % BLOCK_ENTRIES;
    }

    public int blockEnd(int index) {
        return Math.min(capacity, blockStart(index) + BLOCK_ENTRIES);
    }

    /**
     * Returns the checksum of {@code count} entries. The first has the number {@code index} and starts at byte {@code
     * from}.
     */
    public long sum(int index, byte[] entries, int from, int count) {
        return sum(seed, index, entries, from, count);
    }

    /** Like {@link #sum(int, byte[], int, int)}, for the file with this seed. */
    public static long sum(long seed, int index, byte[] entries, int from, int count) {
        long sum = 0;
        for (int i = 0, at = from; i < count; i++, at += ENTRY_BYTES) {
            long hash = mix(seed + (index + i + 1) * ODD, (long) LONGS.get(entries, at));
            sum += mix(mix(hash, (int) INTS.get(entries, at + 8)), (long) LONGS.get(entries, at + 12));
        }
        return sum;
    }

    /**
     * Writes entries and the checksums of the blocks that they complete. After a failure it can be called again.
     *
     * @param terminate also zero the next entry, which is how RocketMQ finds the end of a queue
     * @return the new open sum
     */
    public long write(int index, byte[] entries, int from, int count, long openSum, boolean terminate)
            throws IOException {
        int bytes = count * ENTRY_BYTES;
        ByteBuffer content = terminate && index + count < capacity
                ? ByteBuffer.allocate(bytes + ENTRY_BYTES).put(0, entries, from, bytes)
                : ByteBuffer.wrap(entries, from, bytes);
        try (DiskFile file = DiskOperations.openSized(disk, path, fileBytes)) {
            file.write(content, entriesAt + (long) index * ENTRY_BYTES);
        }
        ByteBuffer sums = ByteBuffer.allocate((count / BLOCK_ENTRIES + 2) * Long.BYTES);
        long sum = openSum;
        for (int next = index, end = index + count; next < end; ) {
            int stop = Math.min(end, blockEnd(next));
            sum += sum(next, entries, from + (next - index) * ENTRY_BYTES, stop - next);
            if (stop == blockEnd(next)) {
                sums.putLong(sum);
                sum = 0;
            }
            next = stop;
        }
        if (sums.position() > 0) {
            try (DiskFile file = DiskOperations.openSized(disk, sumsPath, 0)) {
                file.write(sums.flip(), sumAt(index));
            }
        }
        return sum;
    }

    /**
     * Reads the block that begins at entry {@code start}, in a file that has {@code end} entries.
     *
     * @return null if the block is missing or does not match its checksum
     */
    public byte @Nullable [] readBlock(int start, int end, long openSum) throws IOException {
        return readBlock(start, end, openSum, this::read);
    }

    /** Like {@link #readBlock(int, int, long)}, through this reader. */
    public byte @Nullable [] readBlock(int start, int end, long openSum, RangeReader reader) throws IOException {
        int count = Math.min(end, blockEnd(start)) - start;
        try {
            byte[] entries = reader.read(path, entriesAt + (long) start * ENTRY_BYTES, count * ENTRY_BYTES);
            long expected = end < blockEnd(start)
                    ? openSum
                    : ByteBuffer.wrap(reader.read(sumsPath, sumAt(start), Long.BYTES))
                            .getLong();
            return sum(start, entries, 0, count) == expected ? entries : null;
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    /** Receives {@code count} verified entries, the first of which has the number {@code first}. */
    public interface Visitor {
        void visit(int first, byte[] entries, int count);
    }

    /** Reads the first {@code end} entries in large chunks. Stops and returns false at the first damaged block. */
    public boolean readAll(int end, long openSum, Visitor visitor) throws IOException {
        int stepEntries = 48 * BLOCK_ENTRIES;
        byte[] entries = new byte[Math.min(end, stepEntries) * ENTRY_BYTES];
        try (DiskFile file = disk.openToRead(path)) {
            int fullBlocks = end / BLOCK_ENTRIES + (end == capacity && end % BLOCK_ENTRIES != 0 ? 1 : 0);
            ByteBuffer sums =
                    ByteBuffer.wrap(fullBlocks == 0 ? new byte[0] : read(sumsPath, 0, fullBlocks * Long.BYTES));
            for (int first = 0; first < end; first += stepEntries) {
                int count = Math.min(stepEntries, end - first);
                file.read(ByteBuffer.wrap(entries, 0, count * ENTRY_BYTES), entriesAt + (long) first * ENTRY_BYTES);
                for (int i = 0; i < count; i += BLOCK_ENTRIES) {
                    long expected = sums.hasRemaining() ? sums.getLong() : openSum;
                    if (sum(first + i, entries, i * ENTRY_BYTES, Math.min(BLOCK_ENTRIES, count - i)) != expected) {
                        return false;
                    }
                }
                visitor.visit(first, entries, count);
            }
            return true;
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    public byte[] readUnchecked(int index, int count) throws IOException {
        return read(path, entriesAt + (long) index * ENTRY_BYTES, count * ENTRY_BYTES);
    }

    private byte[] read(Path source, long at, int count) throws IOException {
        byte[] bytes = new byte[count];
        try (DiskFile file = disk.openToRead(source)) {
            file.read(ByteBuffer.wrap(bytes), at);
        }
        return bytes;
    }

    private static long sumAt(int index) {
        return (long) (index / BLOCK_ENTRIES) * Long.BYTES;
    }

    /** Flushes the files that writing the entries [from, to) has changed. */
    public void flush(int from, int to) throws IOException {
        DiskOperations.flushIfPresent(disk, path);
        if (to >= blockEnd(from)) {
            DiskOperations.flushIfPresent(disk, sumsPath);
        }
    }

    public void delete() throws IOException {
        disk.delete(path);
        disk.delete(sumsPath);
    }
}
