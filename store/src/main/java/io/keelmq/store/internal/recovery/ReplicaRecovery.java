package io.keelmq.store.internal.recovery;

import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.indexfile.internal.IndexFile;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.pending.PendingIndexBuilder;
import io.keelmq.store.internal.repair.RepairService;
import io.keelmq.store.internal.retention.DiskGuard;
import io.keelmq.store.internal.rocketmq.ShutdownMarkers;
import io.keelmq.store.internal.support.StoreHealth;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Recovers the store of a replica set's node at startup. Unlike {@link Recovery}, it writes no record, and it truncates
 * the CommitLog at the commit position. Later records either come again from the leader or were never acknowledged.
 */
public final class ReplicaRecovery {
    private final LogReplay replay;
    private final ReplicaDamage damage;
    private final ShutdownMarkers shutdownMarkers;
    private final LogFiles files;
    private final LogWriter log;
    private final Dispatcher dispatcher;
    private final StoreHealth health;
    private final RecoveredOffsets recoveredOffsets;
    private final PendingIndexBuilder pendingBuilder;
    private final RepairService repairService;
    private final DiskGuard diskGuard;

    public ReplicaRecovery(
            LogReplay replay,
            ReplicaDamage damage,
            ShutdownMarkers shutdownMarkers,
            LogFiles files,
            LogWriter log,
            Dispatcher dispatcher,
            StoreHealth health,
            RecoveredOffsets recoveredOffsets,
            PendingIndexBuilder pendingBuilder,
            RepairService repairService,
            DiskGuard diskGuard) {
        this.replay = replay;
        this.damage = damage;
        this.shutdownMarkers = shutdownMarkers;
        this.files = files;
        this.log = log;
        this.dispatcher = dispatcher;
        this.health = health;
        this.recoveredOffsets = recoveredOffsets;
        this.pendingBuilder = pendingBuilder;
        this.repairService = repairService;
        this.diskGuard = diskGuard;
    }

    /** A checkpoint and a deleted file each cover only committed records, so the log is kept at least up to them. */
    public void run(RecoveryStart start, long commitPosition) throws IOException {

        long end = files.all().isEmpty()
                ? 0
                : Math.max(
                        Math.max(commitPosition, files.firstPosition()),
                        start.checkpoint().dispatchPosition().position());
        diskGuard.releaseHeadroomIfFull();
        shutdownMarkers.markRunning();
        files.restoreLengths();
        files.eraseFrom(end);

        List<IndexFile> damagedIndexFiles = replay.run(new RecoveryStart(start.checkpoint(), false), end);
        damage.updateMarker();
        dispatcher.followFrom(end);
        // A follower receives only committed records.
        log.replicateWith((from, to) -> CompletableFuture.completedFuture(null));
        health.follow();
        recoveredOffsets.finish();
        var unused = pendingBuilder.settleInvalid();
        repairService.scheduleAfterRecovery(damagedIndexFiles);
        diskGuard.check();
    }
}
