package io.keelmq.store.internal;

import io.keelmq.commitlog.internal.disk.FlushFailedException;
import io.keelmq.consumequeue.internal.DamagedQueueException;
import io.keelmq.indexfile.internal.DamagedIndexException;
import io.keelmq.store.internal.repair.DamagedRecordException;
import java.io.IOException;

/** The store's background work. Its threads do each in turn; tests and offline tools step through them by hand. */
public enum StoreTask {
    FLUSH,
    DISPATCH,
    WRITE_OFFSETS,
    /** Looks at the free space, and prepares the next log file. */
    WATCH_DISK,
    CHECKPOINT,
    EXPIRE,
    /** Deletes one expired log file. */
    DELETE_FILE,
    REPAIR,
    /** Takes over what waited under RocketMQ, and acts on what is due. */
    FIRE_TIMERS;

    /** Does it once, and returns whether more of it is waiting. */
    boolean runOn(StoreParts parts) throws IOException {
        boolean writes = this != FLUSH && this != DISPATCH && this != WRITE_OFFSETS && this != REPAIR;
        boolean decides = this == EXPIRE || this == FIRE_TIMERS;
        if ((writes && parts.health.hasFailed()) || (decides && parts.health.isFollowing())) {
            return false;
        }
        try {
            switch (this) {
                case FLUSH -> parts.flusher.flush();
                case DISPATCH -> {
                    return parts.dispatcher.dispatchOnce();
                }
                case WRITE_OFFSETS -> parts.offsets.write();
                case WATCH_DISK -> {
                    parts.diskGuard.check();
                    parts.files.prepare(parts.log.written() + parts.files.fileBytes());
                    parts.diskGuard.holdHeadroom();
                }
                case CHECKPOINT -> parts.checkpointer.save();
                case EXPIRE -> {
                    parts.retention.expire();
                    parts.deliveryParts.orphans.sweepIfNeeded();
                }
                case DELETE_FILE -> {
                    return parts.isReplica
                            ? parts.retention.deleteOneFileBelowCheckpoint()
                            : parts.retention.deleteOneFile();
                }
                case REPAIR -> {
                    parts.repairService.repairOnce();
                    return parts.repairService.hasWork();
                }
                case FIRE_TIMERS -> {
                    boolean more = parts.deliveryParts.timer.fireSome();
                    more |= parts.deliveryParts.legacyRetries.migrateSome();
                    return parts.deliveryParts.importer.importSome() || more;
                }
            }
            return false;
        } catch (FlushFailedException e) {
            parts.flusher.fail(e);
            throw e;
        } catch (DamagedQueueException | DamagedIndexException | DamagedRecordException e) {
            var unused = parts.repairService.repairFor(e); // the task is tried again by itself
            return false;
        }
    }
}
