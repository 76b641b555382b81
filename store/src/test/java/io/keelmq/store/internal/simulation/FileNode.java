package io.keelmq.store.internal.simulation;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Simulates a file: its content in the page cache, its content on disk, and every unflushed version of each page. */
final class FileNode implements FileSystemNode {
    /** Whole pages, as one write left them. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Version(int at, byte[] pages) {}

    private final int pageBytes;
    private final List<Version> unflushed = new ArrayList<>();
    private final List<Integer> unflushedLengths = new ArrayList<>();
    private final BitSet allocatedPages = new BitSet();
    private final List<byte[]> mappings = new ArrayList<>();
    private byte[] cached = new byte[0];
    private byte[] durable = new byte[0];
    private int length;
    private int durableLength;
    long modifiedMillis;

    FileNode(int pageBytes) {
        this.pageBytes = pageBytes;
    }

    int length() {
        return length;
    }

    int allocatedBytes() {
        return allocatedPages.cardinality() * pageBytes;
    }

    byte[] content() {
        return Arrays.copyOf(cached, length);
    }

    int dataEnd() {
        int end = length;
        while (end > 0 && cached[end - 1] == 0) {
            end--;
        }
        return end;
    }

    void read(ByteBuffer target, long at) {
        int count = (int) Math.max(0, Math.min(target.remaining(), length - at));
        if (count > 0) {
            target.put(cached, (int) at, count);
        }
        target.put(new byte[target.remaining()]);
    }

    /** Takes up pages for a write while the space lasts, and returns how many of its bytes have one. */
    int allocate(int at, int count, FreeSpace space) {
        for (int page = allocatedPages.nextClearBit(at / pageBytes);
                page * pageBytes < at + count;
                page = allocatedPages.nextClearBit(page)) {
            if (!space.take(pageBytes)) {
                return Math.max(0, page * pageBytes - at);
            }
            allocatedPages.set(page);
        }
        return count;
    }

    void write(ByteBuffer source, int at, int count) {
        if (count == 0) {
            return;
        }
        extendTo(at + count);
        source.get(cached, at, count);
        int pagesAt = at - at % pageBytes;
        unflushed.add(new Version(pagesAt, Arrays.copyOfRange(cached, pagesAt, wholePages(at + count))));
        for (byte[] mapping : mappings) {
            if (at < mapping.length) {
                System.arraycopy(cached, at, mapping, at, Math.min(count, mapping.length - at));
            }
        }
    }

    void extendTo(int newLength) {
        if (newLength > length) {
            length = newLength;
            unflushedLengths.add(length);
            if (length > cached.length) {
                cached = Arrays.copyOf(cached, wholePages(length));
                durable = Arrays.copyOf(durable, cached.length);
            }
        }
    }

    private int wholePages(int bytes) {
        return (bytes + pageBytes - 1) / pageBytes * pageBytes;
    }

    void flush() {
        unflushed.forEach(
                version -> System.arraycopy(version.pages(), 0, durable, version.at(), version.pages().length));
        unflushed.clear();
        unflushedLengths.clear();
        durableLength = length;
    }

    /** Acts as Linux does after a failed fsync: unwritten pages count as clean, and stay in the cache. */
    void writeBackSome(SeededRandom random) {
        int survival = random.survivalPercent();
        for (Version version : unflushed) {
            for (int at = 0; at < version.pages().length; at += pageBytes) {
                if (random.percent(survival)) {
                    System.arraycopy(version.pages(), at, durable, version.at() + at, pageBytes);
                }
            }
        }
        unflushed.clear();
    }

    @Override
    public void losePower(SeededRandom random) {
        writeBackSome(random);
        int survival = random.survivalPercent();
        for (int reached : unflushedLengths) {
            durableLength = random.percent(survival) ? reached : durableLength;
        }
        replaceContent(Arrays.copyOf(durable, durableLength));
    }

    /** Sets the cache and the disk alike. No process may have the file open. */
    void replaceContent(byte[] content) {
        unflushed.clear();
        unflushedLengths.clear();
        length = content.length;
        durableLength = length;
        cached = Arrays.copyOf(content, wholePages(length));
        durable = cached.clone();
    }

    /** A copy that follows later writes. */
    byte[] map(int bytes) {
        Violation.unless(bytes <= length, "a mapping reaches beyond the end of its file");
        byte[] mapping = Arrays.copyOf(cached, bytes);
        mappings.add(mapping);
        return mapping;
    }

    /** Overwrites the mapping, so that a reader that still uses it fails the simulation. */
    void unmap(byte[] mapping) {
        Violation.unless(mappings.remove(mapping), "a file was unmapped twice");
        Arrays.fill(mapping, (byte) 0xDD);
    }
}
