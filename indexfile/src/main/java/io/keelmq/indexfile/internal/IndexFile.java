package io.keelmq.indexfile.internal;

import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.EntryFile;
import io.keelmq.commitlog.internal.disk.ReadHandles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Maps key hashes to CommitLog offsets, in one file of RocketMQ's IndexFile format. One thread adds keys; any thread
 * may look them up.
 *
 * <p>While the file takes entries, its hash slots stay in memory. They are written when it is full or the store stops,
 * because they change at random places: on disk they would dirty every page and be useless after a power loss.
 */
public final class IndexFile {
    /** Receives the positions that may have a key, newest first, and returns whether it wants more. */
    public interface Candidates {
        boolean offer(long position) throws IOException;
    }

    /** Starts a search at the newest entry of its slot. */
    static final int NEWEST = -1;

    /** The slot has no more entries. */
    static final int EXHAUSTED = 0;

    /** No more candidates are wanted. */
    static final int SATISFIED = -2;

    private static final int WRITE_ENTRIES = 8192;
    private static final int ENTRY_BYTES = IndexLayout.ENTRY_BYTES;

    private final IndexLayout layout;
    private final String name;
    private final long seed;
    private final EntryFile entryFile;
    private final SlotFile slotFile;

    /** Serves the look-ups. */
    final ReadHandles readHandles;
    /** Null before the first entry, and after the file is closed and its slots are written. */
    private int @Nullable [] slots;

    private ByteBuffer unwritten = ByteBuffer.allocate(0);
    private boolean closed;
    private int nextEntry;
    private int written;
    private long openSum;
    private long firstPosition;
    private int firstKey;
    private long lastPosition;
    private long firstTimeMillis;
    private long lastTimeMillis;
    private long minTimeMillis;
    private long maxTimeMillis;
    private boolean unflushed;
    private boolean abandoned;

    IndexFile(IndexStorage storage, IndexState state) {
        layout = storage.layout();
        name = state.name();
        seed = state.seed();
        entryFile = storage.entriesOf(name, seed);
        slotFile = storage.slotsOf(name, seed);
        readHandles = new ReadHandles(storage.disk());
        closed = state.closed();
        nextEntry = state.nextEntry();
        written = nextEntry;
        openSum = state.openSum();
        firstPosition = state.firstPosition();
        firstKey = state.firstKey();
        lastPosition = state.lastPosition();
        firstTimeMillis = state.firstTimeMillis();
        lastTimeMillis = state.lastTimeMillis();
        minTimeMillis = state.minTimeMillis();
        maxTimeMillis = state.maxTimeMillis();
    }

    public Path path() {
        return entryFile.path();
    }

    String name() {
        return name;
    }

    public synchronized IndexState state() {
        int blockStart = nextEntry == layout.entries() ? nextEntry : EntryFile.blockStart(nextEntry);
        int from = Math.max(blockStart, written);
        long sum = (blockStart <= written ? openSum : 0)
                + entryFile.sum(from, unwritten.array(), (from - written) * ENTRY_BYTES, nextEntry - from);
        return new IndexState(
                name,
                seed,
                closed,
                nextEntry,
                sum,
                firstPosition,
                firstKey,
                lastPosition,
                firstTimeMillis,
                lastTimeMillis,
                minTimeMillis,
                maxTimeMillis);
    }

    synchronized boolean isClosed() {
        return closed;
    }

    /** Checks the file's length and first block. The block reveals a file that an interrupted repair left behind. */
    synchronized boolean isPresent() throws IOException {
        return entryFile.disk().size(path()) >= layout.fileBytes() && entryFile.readBlock(0, written, openSum) != null;
    }

    /** Recomputes the slots of an open file from its entries. Throws {@link DamagedIndexException}. */
    synchronized void restoreSlots() throws IOException {
        int[] restored = new int[layout.slots()];
        boolean valid = entryFile.readAll(written, openSum, (first, entries, count) -> {
            ByteBuffer bytes = ByteBuffer.wrap(entries);
            for (int i = first == 0 ? 1 : 0; i < count; i++) {
                restored[layout.slotOf(bytes.getInt(i * ENTRY_BYTES))] = first + i;
            }
        });
        if (!valid) {
            throw new DamagedIndexException(this, layout.entriesAt());
        }
        slots = restored;
    }

    /** Adds as many of the keys [from, to) as fit, and returns the index of the first that did not. */
    synchronized int add(KeyBatch keys, int from, int to) {
        if (closed || from == to) {
            return from;
        }
        int[] table = slots == null ? begin(keys, from) : slots;
        int end = from + Math.min(to - from, layout.entries() - nextEntry);
        ByteBuffer target = reserve(end - from);
        int at = (nextEntry - written) * ENTRY_BYTES;
        int entry = nextEntry;
        for (int i = from; i < end; i++, at += ENTRY_BYTES) {
            int slot = layout.slotOf(keys.hash(i));
            target.putInt(at + IndexLayout.PREVIOUS_AT, table[slot]);
            table[slot] = entry++;
        }
        at = (nextEntry - written) * ENTRY_BYTES;
        for (int i = from; i < end; i++, at += ENTRY_BYTES) {
            long time = keys.timeMillis(i);
            target.putInt(at, keys.hash(i)).putLong(at + IndexLayout.POSITION_AT, keys.position(i));
            target.putInt(at + IndexLayout.SECONDS_AT, (int)
                    Math.min(Integer.MAX_VALUE, Math.max(0, time - firstTimeMillis) / 1000));
            minTimeMillis = Math.min(minTimeMillis, time);
            maxTimeMillis = Math.max(maxTimeMillis, time);
        }
        nextEntry = entry;
        lastPosition = keys.position(end - 1);
        lastTimeMillis = keys.timeMillis(end - 1);
        closed = nextEntry == layout.entries();
        if (closed || nextEntry - written >= WRITE_ENTRIES) {
            try {
                write(false);
            } catch (IOException diskFull) {
                // The entries are served from memory meanwhile. The next checkpoint tries again, and reports it.
            }
        }
        return end;
    }

    private int[] begin(KeyBatch keys, int first) {
        firstPosition = keys.position(first);
        firstKey = keys.keyNumber(first);
        firstTimeMillis = keys.timeMillis(first);
        reserve(1);
        nextEntry = 1;
        slots = new int[layout.slots()];
        return slots;
    }

    private ByteBuffer reserve(int entries) {
        int needed = (nextEntry - written + entries) * ENTRY_BYTES;
        if (needed > unwritten.capacity()) {
            unwritten = ByteBuffer.wrap(Arrays.copyOf(unwritten.array(), Math.max(needed, 2 * unwritten.capacity())));
        }
        return unwritten;
    }

    /** Returns the heap used by data that has yet to be written. */
    synchronized long unwrittenBytes() {
        long slotBytes = closed && slots != null ? (long) slots.length * Integer.BYTES : 0;
        return abandoned ? 0 : (long) (nextEntry - written) * ENTRY_BYTES + slotBytes;
    }

    /** Stops the file from taking entries. */
    synchronized void close() {
        closed = true;
    }

    /** Writes the buffered entries, and also the slots if the file is closed or {@code withSlots} is set. */
    synchronized void write(boolean withSlots) throws IOException {
        if (abandoned) {
            return;
        }
        if (written < nextEntry) {
            unflushed = true;
            openSum = entryFile.write(written, unwritten.array(), 0, nextEntry - written, openSum, false);
            written = nextEntry;
        }
        if (slots != null && (closed || withSlots)) {
            unflushed = true;
            slotFile.write(state(), slots);
            if (closed) {
                slots = null;
                unwritten = ByteBuffer.allocate(0);
            }
        }
    }

    /** Flushes the file, and returns whether it had unflushed writes. */
    boolean flush() throws IOException {
        synchronized (this) {
            if (!unflushed) {
                return false;
            }
            unflushed = false;
        }
        try {
            entryFile.flush(0, layout.entries());
            DiskOperations.flushIfPresent(slotFile.disk(), slotFile.sumsPath());
        } catch (IOException e) {
            synchronized (this) {
                unflushed = true;
            }
            throw e;
        }
        return true;
    }

    /** Marks the file as unusable: look-ups report damage from now on, and nothing more is written. */
    synchronized void abandon() {
        closed = true;
        abandoned = true;
        slots = null;
    }

    void delete() throws IOException {
        abandon();
        readHandles.close();
        entryFile.delete();
        slotFile.disk().delete(slotFile.sumsPath());
    }

    /**
     * Offers the candidates for a key among the next {@code maxEntries} entries of its hash slot. Throws {@link
     * DamagedIndexException}.
     *
     * @param resumeAt {@link #NEWEST}, or what the previous call returned
     * @return the entry to continue with, {@link #EXHAUSTED} or {@link #SATISFIED}
     */
    int find(int keyHash, long fromMillis, long toMillis, int resumeAt, int maxEntries, Candidates candidates)
            throws IOException {
        int slot = layout.slotOf(keyHash);
        int entry;
        int onDisk;
        long sum;
        long baseMillis;
        ByteBuffer block;
        synchronized (this) {
            if (minTimeMillis > toMillis || maxTimeMillis < fromMillis) {
                return EXHAUSTED;
            }
            if (abandoned) {
                throw new DamagedIndexException(this, 0);
            }
            entry = resumeAt != NEWEST || slots == null ? resumeAt : slots[slot];
            onDisk = written;
            sum = openSum;
            baseMillis = firstTimeMillis;
            block = ByteBuffer.wrap(
                    Arrays.copyOf(unwritten.array(), entry < written ? 0 : (entry + 1 - written) * ENTRY_BYTES));
        }
        entry = entry == NEWEST ? readSlot(slot) : entry;
        for (int blockStart = onDisk, rest = maxEntries; entry > 0 && rest > 0; rest--) {
            if (entry < blockStart) {
                blockStart = EntryFile.blockStart(entry);
                block = readBlock(blockStart, onDisk, sum);
            }
            int at = (entry - blockStart) * ENTRY_BYTES;
            int seconds = block.getInt(at + IndexLayout.SECONDS_AT);
            long second = baseMillis + seconds * 1000L;
            boolean inTime =
                    // 0 also means "before the first time".
                    second + 999 >= fromMillis && (second <= toMillis || seconds == 0);
            if (block.getInt(at) == keyHash
                    && inTime
                    && !candidates.offer(block.getLong(at + IndexLayout.POSITION_AT))) {
                return SATISFIED;
            }
            entry = block.getInt(at + IndexLayout.PREVIOUS_AT);
        }
        return entry;
    }

    /** Reads every block of the file, and throws {@link DamagedIndexException} at the first damaged one. */
    public synchronized void check() throws IOException {
        try {
            for (int start = 0; start < written; start += EntryFile.BLOCK_ENTRIES) {
                readBlock(start, written, openSum);
            }
            for (int slot = 0; closed && slots == null && slot < layout.slots(); slot += SlotFile.BLOCK_SLOTS) {
                readSlot(slot);
            }
        } finally {
            readHandles.release();
        }
    }

    private int readSlot(int slot) throws IOException {
        int entry = slotFile.read(slot, readHandles);
        if (entry < 0) {
            throw new DamagedIndexException(this, layout.slotAt(slot - slot % SlotFile.BLOCK_SLOTS));
        }
        return entry;
    }

    private ByteBuffer readBlock(int start, int end, long sum) throws IOException {
        byte[] block = entryFile.readBlock(start, end, sum, readHandles);
        if (block == null) {
            throw new DamagedIndexException(this, layout.entriesAt() + (long) start * ENTRY_BYTES);
        }
        return ByteBuffer.wrap(block);
    }
}
