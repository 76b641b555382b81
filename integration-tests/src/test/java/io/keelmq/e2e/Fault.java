package io.keelmq.e2e;

import java.util.EnumSet;
import java.util.Set;

/** Lists the faults that {@link FaultInjector} can inject. A minority or majority is the largest or smallest one. */
enum Fault {
    KILL_LEADER,
    KILL_FOLLOWER,
    KILL_ALL,
    PAUSE_LEADER,
    PAUSE_FOLLOWER,
    CUT_OFF_LEADER,
    CUT_OFF_FOLLOWER,
    WIPE,
    ROLLING_RESTART,
    RAFT_LOG_FSYNC_FAILS_ON_MAJORITY,
    STORE_FSYNC_FAILS_ON_LEADER,
    RAFT_LOG_FULL_ON_LEADER,
    STORE_FULL_ON_LEADER,

    RAFT_LOG_FSYNC_FAILS_ON_LEADER,
    RAFT_LOG_FSYNC_FAILS_ON_FOLLOWER,
    STORE_FSYNC_FAILS_ON_FOLLOWER,
    DISK_FULL_ON_LEADER,
    DISK_FULL_ON_FOLLOWER,
    KILL_MAJORITY,
    KILL_LEADER_DURING_A_COPY,
    KILL_SUCCESSOR_DURING_A_CUT,

    // These take the leader and a follower, so they need five nodes.
    KILL_MINORITY,
    CUT_OFF_MINORITY,
    DISKS_FAIL_ON_MINORITY;

    /** Returns the faults of the first round, which is all that a default run has. */
    static Set<Fault> firstRound(int nodes) {
        return nodes == 3
                ? EnumSet.range(KILL_LEADER, STORE_FULL_ON_LEADER)
                : EnumSet.range(KILL_MINORITY, DISKS_FAIL_ON_MINORITY);
    }

    static Set<Fault> possibleWith(int nodes) {
        return nodes == 3 ? EnumSet.range(KILL_LEADER, KILL_SUCCESSOR_DURING_A_CUT) : EnumSet.allOf(Fault.class);
    }
}
