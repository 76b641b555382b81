package io.keelmq.consumequeue.internal;

import java.io.IOException;
import java.util.Arrays;

/**
 * Buffers a ConsumeQueue's newest entries in memory and writes them in batches. Memory-mapping each queue instead would
 * hit the kernel's limit at about 65,000 queues, and cost a page fault per 200 messages. Guarded by the queue's lock.
 */
final class QueueWriter {
    private static final int MIN_ENTRIES = 16;
    private static final int MAX_ENTRIES = 1024;
    private static final byte[] NONE = new byte[0];

    private final QueueStorage storage;
    private final QueueFiles files;
    private final boolean atEndOfQueue;
    private byte[] tail = NONE;
    private int tailEntries;
    private long written;
    private long openSum;
    private long lastPosition;
    private int lastBytes;

    QueueWriter(QueueStorage storage, QueueFiles files, boolean atEndOfQueue) {
        this.storage = storage;
        this.files = files;
        this.atEndOfQueue = atEndOfQueue;
    }

    /** Drops the unwritten entries and continues at this offset, after the given message. */
    void resumeAt(long offset, long sum, long position, int recordBytes) {
        tailEntries = 0;
        written = offset;
        openSum = sum;
        lastPosition = position;
        lastBytes = recordBytes;
    }

    long next() {
        return written + tailEntries;
    }

    long written() {
        return written;
    }

    /** Returns the checksum of the written part of the unfinished block. */
    long openSum() {
        return openSum;
    }

    void correctOpenSum(long sum) {
        openSum = sum;
    }

    long lastPosition() {
        return lastPosition;
    }

    int lastBytes() {
        return lastBytes;
    }

    /** Returns what {@link #openSum} will be once all entries are written. */
    long sumAtNext() {
        long blockStart = files.blockStart(next());
        long from = Math.max(blockStart, written);
        long before = blockStart <= written ? openSum : 0;
        return before + files.sum(from, tail, bytesOf(from - written), (int) (next() - from));
    }

    void append(long position, int recordBytes, long tagHash) {
        put(position, recordBytes, tagHash);
        lastPosition = position;
        lastBytes = recordBytes;
    }

    /** Marks all offsets before this one as lost. */
    void skipTo(long offset) {
        while (next() < offset) {
            if (lastBytes == 0) {
                put(0, QueueBlock.FILLER_BYTES, 0);
            } else {
                put(lastPosition, lastBytes, QueueBlock.LOST_TAG);
            }
        }
    }

    private void put(long position, int recordBytes, long tagHash) {
        if (bytesOf(tailEntries) == tail.length) {
            makeRoom();
        }
        QueueBlock.put(tail, tailEntries++, position, recordBytes, tagHash);
    }

    private void makeRoom() {
        if (tailEntries >= MAX_ENTRIES || (tailEntries >= MIN_ENTRIES && !storage.canAfford(tail.length))) {
            try {
                write();
                return;
            } catch (IOException diskFull) {
                // The entries are served from memory meanwhile. The next checkpoint tries again, and reports it.
            }
        }
        resize(Math.max(bytesOf(MIN_ENTRIES), 2 * tail.length));
    }

    private void resize(int bytes) {
        storage.account(bytes - tail.length);
        tail = bytes == 0 ? NONE : Arrays.copyOf(tail, bytes);
    }

    private void write() throws IOException {
        while (tailEntries > 0) {
            files.prepareFolder();
            int count = (int) Math.min(tailEntries, files.fileEnd(written) - written);
            openSum = files.fileOf(written).write(files.indexOf(written), tail, 0, count, openSum, atEndOfQueue);
            written += count;
            tailEntries -= count;
            System.arraycopy(tail, bytesOf(count), tail, 0, bytesOf(tailEntries));
        }
    }

    /** Writes all buffered entries and frees the buffer. */
    void writeAll() throws IOException {
        write();
        resize(0);
    }

    void discard() {
        written = next();
        tailEntries = 0;
        resize(0);
    }

    /** A copy of the unwritten entries [from, to). */
    QueueBlock copy(long from, long to) {
        return new QueueBlock(from, Arrays.copyOfRange(tail, bytesOf(from - written), bytesOf(to - written)));
    }

    private static int bytesOf(long entries) {
        return Math.toIntExact(entries * QueueBlock.ENTRY_BYTES);
    }
}
