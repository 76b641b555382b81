package io.keelmq.e2e;

import io.keelmq.e2e.FaultyDisk.Area;
import io.keelmq.e2e.FaultyDisk.Failure;
import java.util.Set;

/** Describes one way in which the fault tests break a node's disk. */
record DiskFault(Failure failure, Set<Area> areas) {
    private static final Set<Area> STORE = Set.of(Area.COMMIT_LOG, Area.OTHER_FILES);

    static final DiskFault RAFT_LOG_FSYNC = new DiskFault(Failure.FSYNC, Set.of(Area.RAFT_LOG));
    static final DiskFault STORE_FSYNC = new DiskFault(Failure.FSYNC, STORE);
    static final DiskFault ALL_FULL = new DiskFault(Failure.FULL, Set.of(Area.values()));
    static final DiskFault RAFT_LOG_FULL = new DiskFault(Failure.FULL, Set.of(Area.RAFT_LOG));
    static final DiskFault STORE_FULL = new DiskFault(Failure.FULL, STORE);

    int failedCallsOn(FaultyDisk disk) {
        return areas.stream().mapToInt(area -> disk.failedCalls(failure, area)).sum();
    }
}
