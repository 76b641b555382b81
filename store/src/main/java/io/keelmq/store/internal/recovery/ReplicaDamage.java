package io.keelmq.store.internal.recovery;

import io.keelmq.commitlog.internal.DamagedRange;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.store.internal.repair.RecordRepairer;
import io.keelmq.store.internal.support.StoreCounters;
import io.keelmq.store.internal.support.StorePaths;
import java.io.IOException;

/** Tracks the CommitLog damage that a replica found at startup, and repairs it with records from other nodes. */
public final class ReplicaDamage {
    private final Disk disk;
    private final StorePaths paths;
    private final DamageAnalyzer damage;
    private final RecordRepairer recordRepairer;
    private final StoreCounters counters;

    public ReplicaDamage(
            Disk disk, StorePaths paths, DamageAnalyzer damage, RecordRepairer recordRepairer, StoreCounters counters) {
        this.disk = disk;
        this.paths = paths;
        this.damage = damage;
        this.recordRepairer = recordRepairer;
        this.counters = counters;
    }

    /** Creates or removes the marker file that makes the next start replay the whole log and so find the damage again. */
    void updateMarker() throws IOException {
        if (damage.ranges().isEmpty()) {
            disk.delete(paths.unrepaired());
        } else {
            DiskOperations.replace(disk, paths.unrepaired(), new byte[0]);
        }
    }

    public boolean exists() {
        return disk.exists(paths.unrepaired());
    }

    public boolean repair() throws IOException {
        for (DamagedRange range : damage.ranges()) {
            recordRepairer.repair(range.from(), range.to());
        }
        boolean repaired = counters.repairedFromPeers() > 0; // includes repairs by an earlier call that failed half way
        if (!repaired) {
            disk.delete(paths.unrepaired());
        }
        return repaired;
    }
}
