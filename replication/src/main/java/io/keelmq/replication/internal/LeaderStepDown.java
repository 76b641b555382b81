package io.keelmq.replication.internal;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives up Raft leadership when this node was elected but cannot serve, provided that another node could.
 *
 * <p>It runs on the peer monitor's thread, because the supervisor's thread may be repairing the store for minutes.
 */
final class LeaderStepDown {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderStepDown.class);
    private static final long STORE_NOT_READY_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Long enough for a follower that the majority depends on to install a snapshot. */
    private static final long RATIS_NOT_READY_NANOS = TimeUnit.SECONDS.toNanos(15);

    private final RatisServerManager servers;
    private final PeerMonitor monitor;
    private final BooleanSupplier storeIsReady;
    private long lastHealthyNanos = System.nanoTime();

    LeaderStepDown(RatisServerManager servers, PeerMonitor monitor, BooleanSupplier storeIsReady) {
        this.servers = servers;
        this.monitor = monitor;
        this.storeIsReady = storeIsReady;
    }

    void stepDownIfNeeded() {
        RatisServer ratis = servers.current();
        boolean storeReady = storeIsReady.getAsBoolean();
        if (ratis == null || !ratis.isLeader() || (storeReady && ratis.isLeaderReady())) {
            lastHealthyNanos = System.nanoTime();
        } else if (System.nanoTime() - lastHealthyNanos
                > (storeReady ? RATIS_NOT_READY_NANOS : STORE_NOT_READY_NANOS)) {
            monitor.lastRound()
                    .successor()
                    .ifPresent(successor -> transferTo(ratis, successor.peer().id()));
        }
    }

    private static void transferTo(RatisServer ratis, String successor) {
        try {
            // Ratis transfers leadership only from a leader that is ready. Any other leader can only step down.
            ratis.transferLeadership(ratis.isLeaderReady() ? successor : null);
        } catch (IOException | RuntimeException e) {
            LOG.debug("Could not give up leadership: {}", e.getMessage());
        }
    }
}
