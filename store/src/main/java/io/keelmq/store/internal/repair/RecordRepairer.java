package io.keelmq.store.internal.repair;

import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.store.internal.support.StoreCounters;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Overwrites damaged CommitLog records with valid copies from other nodes of the replica set. On a single broker it
 * does nothing.
 */
public final class RecordRepairer {
    private static final Logger LOG = LoggerFactory.getLogger(RecordRepairer.class);

    private final LogFiles files;
    private final @Nullable PeerLogSource peers;
    private final StoreCounters counters;
    private final Set<Long> unrepairable = ConcurrentHashMap.newKeySet();

    public RecordRepairer(LogFiles files, @Nullable PeerLogSource peers, StoreCounters counters) {
        this.files = files;
        this.peers = peers;
        this.counters = counters;
    }

    /**
     * Throws if another node may have the damaged record, so that the reader waits instead of skipping it. Thread-safe.
     */
    public void throwIfRepairable(long position) throws DamagedRecordException {
        if (peers != null && !unrepairable.contains(position)) {
            throw new DamagedRecordException(position, files.describe(position));
        }
    }

    void repairRecord(long position) throws IOException {
        if (repair(position, position + 1) == 0) {
            unrepairable.add(position);
        }
    }

    /** Repairs the records that start in this range, as far as other nodes have them. Returns the number of writes. */
    public int repair(long from, long to) throws IOException {
        int writes = 0;
        for (long at = from; peers != null && at < to && at >= files.firstPosition(); ) {
            ByteBuffer valid = peers.validRecords(at, to);
            int count = valid.remaining();
            if (count == 0) {
                break;
            }
            if (replace(at, valid) && writes++ == 0) {
                counters.addRepairedFromPeer();
                LOG.warn("Repaired {} from another node", files.describe(from));
            }
            at += count;
        }
        return writes;
    }

    private boolean replace(long position, ByteBuffer valid) throws IOException {
        try (DiskFile file = files.openToWrite(position)) {
            long at = position - files.startOf(position);
            ByteBuffer own = ByteBuffer.allocate(valid.remaining());
            file.read(own, at);
            if (own.flip().equals(valid)) {
                return false;
            }
            file.write(valid, at);
            file.flush();
            return true;
        }
    }
}
