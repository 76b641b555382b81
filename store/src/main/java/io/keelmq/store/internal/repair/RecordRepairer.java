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

/** Replaces damaged records with those of another copy. With no {@code spares}, damage is final. */
public final class RecordRepairer {
    private static final Logger LOG = LoggerFactory.getLogger(RecordRepairer.class);

    private final LogFiles files;
    private final @Nullable PeerLogSource spares;
    private final StoreCounters counters;
    private final Set<Long> beyondMending = ConcurrentHashMap.newKeySet();

    public RecordRepairer(LogFiles files, @Nullable PeerLogSource spares, StoreCounters counters) {
        this.files = files;
        this.spares = spares;
        this.counters = counters;
    }

    /** For a reader that has met damage: it must not pass over what can be mended. Any thread. */
    public void throwIfMendable(long position) throws DamagedRecordException {
        if (spares != null && !beyondMending.contains(position)) {
            throw new DamagedRecordException(position, files.describe(position));
        }
    }

    void mendRecord(long position) throws IOException {
        if (mend(position, position + 1) == 0) {
            beyondMending.add(position);
        }
    }

    /** Mends the records that start in this stretch, as far as anybody has them. Returns how many writes that took. */
    public int mend(long from, long to) throws IOException {
        int writes = 0;
        for (long at = from; spares != null && at < to && at >= files.firstPosition(); ) {
            ByteBuffer sound = spares.validRecords(at, to);
            int count = sound.remaining();
            if (count == 0) {
                break;
            }
            if (replace(at, sound) && writes++ == 0) {
                counters.addMendedPlace();
                LOG.warn("Mended {} from another node", files.describe(from));
            }
            at += count;
        }
        return writes;
    }

    private boolean replace(long position, ByteBuffer sound) throws IOException {
        try (DiskFile file = files.openToWrite(position)) {
            long at = position - files.startOf(position);
            ByteBuffer own = ByteBuffer.allocate(sound.remaining());
            file.read(own, at);
            if (own.flip().equals(sound)) {
                return false;
            }
            file.write(sound, at);
            file.flush();
            return true;
        }
    }
}
