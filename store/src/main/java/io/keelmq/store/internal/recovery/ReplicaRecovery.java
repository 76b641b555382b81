package io.keelmq.store.internal.recovery;

import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.indexfile.internal.IndexFile;
import io.keelmq.store.internal.StoreParts;
import io.keelmq.store.internal.support.ProgressListener;
import java.io.IOException;
import java.util.List;

/**
 * Makes the store of a group's member ready. Unlike a {@link Recovery} it writes no record, and it does cut the log: what lies
 * behind the end that is known to be agreed comes again from the group, or was never acknowledged.
 */
public record ReplicaRecovery(StoreParts parts, ProgressListener progress) {

    /** A checkpoint vouches for agreed records only, and so does the deletion of a file. */
    public void run(RecoveryStart start, long commitPosition) throws IOException {
        LogFiles files = parts.files;
        long end = files.all().isEmpty()
                ? 0
                : Math.max(
                        Math.max(commitPosition, files.firstPosition()),
                        start.checkpoint().dispatchPosition().position());
        parts.diskGuard.releaseHeadroomIfFull();
        parts.shutdownMarkers.markRunning();
        files.restoreLengths();
        files.eraseFrom(end);

        List<IndexFile> damagedIndexFiles =
                new LogReplay(parts, progress).run(new RecoveryStart(start.checkpoint(), false), end);
        if (parts.damage.ranges().isEmpty()) {
            parts.disk.delete(parts.paths.unrepaired());
        } else { // it makes the next start replay all, as a checkpoint would hide the gaps
            DiskOperations.replace(parts.disk, parts.paths.unrepaired(), new byte[0]);
        }
        parts.dispatcher.followFrom(end);
        parts.log.replicateWith((from, to) -> {}); // a follower gets only what a majority has
        parts.health.follow();
        parts.recoveredOffsets.settle();
        var unused = parts.pendingBuilder.settleInvalid();
        Recovery.scheduleRepairs(parts, damagedIndexFiles);
        parts.diskGuard.check();
    }
}
