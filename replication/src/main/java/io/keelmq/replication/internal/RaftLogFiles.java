package io.keelmq.replication.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import java.io.IOException;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads and repairs the files of the Raft log while Ratis is stopped, and decides which segments Ratis may purge. */
record RaftLogFiles(Disk disk, Path folder) {
    private static final String CURRENT = RatisConfig.GROUP.getUuid() + "/current";
    private static final String METADATA = "raft-meta";
    private static final int CHUNK_BYTES = 256 << 10;

    /** Always kept, so that a follower that has just restarted finds the entries after its saved state. */
    private static final long MIN_BYTES = 16 << 20;

    private Path current() {
        return folder.resolve(CURRENT);
    }

    /** The content of Ratis's metadata file; {@code votedFor} is empty for no vote. */
    record Vote(long term, String votedFor) {}

    boolean exist() throws IOException {
        return disk.exists(current().resolve(METADATA)) || !segments().isEmpty();
    }

    List<SegmentFile> segments() throws IOException {
        return disk.list(current()).stream()
                .flatMap(name -> SegmentFile.parse(name).stream())
                .sorted(Comparator.comparingLong(SegmentFile::firstIndex))
                .toList();
    }

    boolean has(SegmentFile segment) {
        return disk.exists(pathOf(segment));
    }

    private Path pathOf(SegmentFile segment) {
        return current().resolve(segment.name());
    }

    private byte[] read(SegmentFile segment) throws IOException {
        return DiskOperations.readAll(disk, pathOf(segment))
                .orElseThrow(() -> new NoSuchFileException(pathOf(segment).toString()));
    }

    /** Reads all segments, oldest first. */
    List<SegmentScan> scan() throws IOException {
        List<SegmentScan> scans = new ArrayList<>();
        for (SegmentFile segment : segments()) {
            scans.add(SegmentScan.of(segment, read(segment)));
        }
        return scans;
    }

    /** Empty if the file is missing or malformed. */
    Optional<Vote> vote() throws IOException {
        byte[] content =
                DiskOperations.readAll(disk, current().resolve(METADATA)).orElse(new byte[0]);
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(new String(content, UTF_8)));
            long term = Long.parseLong(properties.getProperty("term", ""));
            return Optional.ofNullable(properties.getProperty("votedFor")).map(votedFor -> new Vote(term, votedFor));
        } catch (IllegalArgumentException malformed) {
            return Optional.empty();
        }
    }

    void saveVote(Vote vote) throws IOException {
        String content = "term=" + vote.term() + "\nvotedFor=" + vote.votedFor() + "\n";
        DiskOperations.replace(disk, current().resolve(METADATA), content.getBytes(UTF_8));
    }

    Path flushRecordPath() {
        return folder.resolve("flushed");
    }

    /** Empty if the record is damaged, or the log is from a version that kept none. */
    Optional<FlushRecord> flushRecord() throws IOException {
        return DiskOperations.readAll(disk, flushRecordPath()).flatMap(FlushRecord::decode);
    }

    void saveFlushRecord(FlushRecord record) throws IOException {
        DiskOperations.replace(disk, flushRecordPath(), record.encode());
    }

    void flushDirectory() throws IOException {
        DiskOperations.flushIfPresent(disk, current());
    }

    /** Ratis's copy of the member list has no checksum, and the member file and the log have the same facts. */
    void deleteCachedMembers() throws IOException {
        disk.delete(current().resolve("raft-meta.conf"));
    }

    /** Truncates the last segment after its valid entries, by writing zeros, which Ratis reads as the end. */
    void truncate(SegmentScan last) throws IOException {
        Path open = pathOf(SegmentFile.open(last.file().firstIndex()));
        if (!last.file().isOpen()) {
            disk.move(pathOf(last.file()), open);
        }
        try (DiskFile file = disk.openOrCreate(open)) {
            file.write(
                    ByteBuffer.allocate(Math.max(0, last.dataEnd() - last.head().to())),
                    last.head().to());
            file.flush();
        }
        flushDirectory();
    }

    void archive(SegmentFile segment, Path archive) throws IOException {
        DiskOperations.replace(disk, archive.resolve(segment.name()), read(segment));
    }

    /** Replaces the segment by a closed segment with only these entries. Null deletes the segment. */
    void keepOnly(SegmentFile segment, SegmentScan.@Nullable Range entries) throws IOException {
        SegmentFile replacement = null;
        if (entries != null) {
            replacement = new SegmentFile(entries.firstIndex(), entries.lastIndex());
            int length = entries.to() - entries.from();
            ByteBuffer content = ByteBuffer.allocate(SegmentScan.HEADER.length() + length)
                    .put(SegmentScan.HEADER.getBytes(UTF_8))
                    .put(read(segment), entries.from(), length);
            DiskOperations.replace(disk, pathOf(replacement), content.array());
        }
        if (!segment.equals(replacement)) {
            disk.delete(pathOf(segment));
            flushDirectory();
        }
    }

    /**
     * Flushes all files. Ratis assumes that what it reads is on disk, but a killed process may have left it in the page
     * cache.
     */
    void flush() throws IOException {
        try {
            for (String name : disk.list(current())) {
                if (SegmentFile.parse(name).filter(SegmentFile::isOpen).isPresent()) {
                    writeAgain(current().resolve(name));
                }
                DiskOperations.flushIfPresent(disk, current().resolve(name));
            }
            DiskOperations.flushIfPresent(disk, current());
        } catch (IOException e) { // the exception's message may be only a path
            throw new IOException("it cannot write its Raft log: " + e, e);
        }
    }

    /**
     * After a failed fsync Linux marks the pages as clean, so the next fsync would skip them unless they are written
     * again.
     */
    private void writeAgain(Path segment) throws IOException {
        ByteBuffer chunk = ByteBuffer.allocate(CHUNK_BYTES);
        try (DiskFile file = disk.openOrCreate(segment)) {
            long size = file.size();
            for (long at = 0; at < size; at += CHUNK_BYTES) {
                file.read(chunk.clear().limit((int) Math.min(CHUNK_BYTES, size - at)), at);
                file.write(chunk.flip(), at);
            }
        }
    }

    /** Deletes all entries, but keeps the term and the vote. */
    void deleteEntries() throws IOException {
        for (String name : disk.list(current())) {
            if (!name.equals(METADATA)) {
                disk.delete(current().resolve(name));
            }
        }
        flushDirectory();
        saveFlushRecord(flushRecord().orElse(FlushRecord.NONE).withIndex(-1));
    }

    /**
     * The last entry that may be purged; -1 for none.
     *
     * @param saved the last entry that this node's CommitLog has on disk
     * @param everywhere the last entry that all nodes have
     */
    long purgeable(long saved, long everywhere, long maxBytes) throws IOException {
        Map<Long, Long> bytesByLastIndex = new TreeMap<>();
        for (SegmentFile segment : segments()) {
            if (!segment.isOpen()) {
                bytesByLastIndex.put(segment.lastIndex(), disk.size(pathOf(segment)));
            }
        }
        long bytes =
                bytesByLastIndex.values().stream().mapToLong(Long::longValue).sum();
        long purgeable = -1;
        for (Map.Entry<Long, Long> segment : bytesByLastIndex.entrySet()) {
            long last = segment.getKey();
            if (last >= saved || bytes <= (last < everywhere ? Math.min(MIN_BYTES, maxBytes) : maxBytes)) {
                break;
            }
            purgeable = last;
            bytes -= segment.getValue();
        }
        return purgeable;
    }
}
