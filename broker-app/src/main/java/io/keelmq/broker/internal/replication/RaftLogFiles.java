package io.keelmq.broker.internal.replication;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files of the Raft log. Ratis writes them; this decides which may go. */
record RaftLogFiles(Disk disk, Path folder) {
    private static final Pattern CLOSED_SEGMENT = Pattern.compile("log_[0-9]+-([0-9]+)");
    private static final String OPEN_SEGMENT_PREFIX = "log_inprogress_";
    private static final int CHUNK_BYTES = 256 << 10;

    /** So that a follower which has just restarted finds the entries behind what it has saved. */
    private static final long MIN_BYTES = 2L * RatisSettings.SEGMENT_BYTES;

    private Path current() {
        return folder.resolve(RatisSettings.GROUP.getUuid().toString()).resolve("current");
    }

    boolean exist() {
        return disk.exists(current().resolve("raft-meta"));
    }

    /** Ratis takes all that it finds to be on disk, also what a killed process has only written. */
    void force() throws IOException {
        try {
            for (String name : disk.list(current())) {
                if (name.startsWith(OPEN_SEGMENT_PREFIX)) {
                    writeAgain(current().resolve(name));
                }
                DiskOperations.forceIfPresent(disk, current().resolve(name));
            }
            DiskOperations.forceIfPresent(disk, current());
        } catch (IOException e) { // its message may be a path alone
            throw new IOException("it cannot force its Raft log to disk: " + e, e);
        }
    }

    /** After a failed force Linux takes the pages for written, and the next force skips them. */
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

    /** The term and the vote stay. */
    void drop() throws IOException {
        for (String name : disk.list(current())) {
            if (!name.equals("raft-meta")) {
                disk.delete(current().resolve(name));
            }
        }
        DiskOperations.forceIfPresent(disk, current());
    }

    /**
     * The last entry that may be purged; -1 for none.
     *
     * @param saved up to here this node's CommitLog has them on disk
     * @param everywhere up to here all nodes have them
     */
    long purgeable(long saved, long everywhere, long maxBytes) throws IOException {
        Map<Long, Long> bytesByLastIndex = new TreeMap<>();
        for (String name : disk.list(current())) {
            Matcher segment = CLOSED_SEGMENT.matcher(name);
            if (segment.matches()) {
                bytesByLastIndex.put(
                        Long.parseLong(segment.group(1)), disk.size(current().resolve(name)));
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
