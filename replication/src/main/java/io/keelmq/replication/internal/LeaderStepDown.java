package io.keelmq.replication.internal;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes the lead on from a node that was elected and cannot serve. It stays elected if no other could. One thread, and not the
 * supervisor's, which may be mending the store for minutes.
 */
final class LeaderStepDown {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderStepDown.class);
    private static final long UNFIT_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Long enough for a follower that it needs for a majority to take on a snapshot. */
    private static final long UNCONFIRMED_NANOS = TimeUnit.SECONDS.toNanos(15);

    private final RatisServerManager servers;
    private final PeerMonitor survey;
    private final BooleanSupplier storeIsFit;
    private long blamelessNanos = System.nanoTime();

    LeaderStepDown(RatisServerManager servers, PeerMonitor survey, BooleanSupplier storeIsFit) {
        this.servers = servers;
        this.survey = survey;
        this.storeIsFit = storeIsFit;
    }

    void consider() {
        RatisServer consensus = servers.current();
        boolean fit = storeIsFit.getAsBoolean();
        if (consensus == null
                || !consensus.info().isLeader()
                || (fit && consensus.info().isLeaderReady())) {
            blamelessNanos = System.nanoTime();
        } else if (System.nanoTime() - blamelessNanos > (fit ? UNCONFIRMED_NANOS : UNFIT_NANOS)) {
            survey.last()
                    .successor()
                    .ifPresent(successor -> passOn(consensus, successor.peer().id()));
        }
    }

    private static void passOn(RatisServer consensus, String successor) {
        try {
            // Ratis hands over only from a leader that has applied all.
            consensus.handOver(consensus.info().isLeaderReady() ? successor : null);
        } catch (IOException | RuntimeException e) {
            LOG.debug("Could not pass the lead on: {}", e.getMessage());
        }
    }
}
