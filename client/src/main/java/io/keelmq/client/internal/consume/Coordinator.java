package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Connections;
import io.keelmq.client.internal.connection.IoAction;
import io.keelmq.client.internal.connection.Threads;
import io.keelmq.client.internal.pull.Offsets;
import io.keelmq.client.internal.pull.Puller;
import io.keelmq.client.internal.route.Brokers;
import io.keelmq.client.internal.route.NameService;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread of a consumer that rebalances, renews locks and commits, and in the end hands everything back. */
public final class Coordinator {
    private static final Logger LOG = LoggerFactory.getLogger(Coordinator.class);
    private static final long REBALANCE_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long COMMIT_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long HAND_OVER_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /**
     * How a consumer works.
     *
     * @param maxClaims how many of one queue may be unfinished
     */
    public record Mode(Locking locking, int maxClaims, boolean autoCommit) {}

    private final Connections connections;
    private final Alarm alarm = new Alarm();
    private final Warnings warnings;
    private final Fetcher fetcher;
    private final Committer committer;
    private final Ownership ownership;
    private final Routes routes;

    private volatile @Nullable Thread thread;
    private volatile boolean closing;

    // Guarded by this.
    private long rebalanceAtNanos = System.nanoTime();
    private long commitAtNanos = System.nanoTime();

    /** Takes ownership of the connections, and closes them when the consumer has left its group. */
    public Coordinator(
            Connections connections,
            NameService nameService,
            Brokers brokers,
            String clientId,
            ConsumerSettings settings,
            OffsetBook book,
            Mode mode) {
        this.connections = connections;
        warnings = new Warnings(settings.group());
        fetcher = new Fetcher(new Puller(brokers), connections.thread(), settings, mode.maxClaims(), alarm, warnings);
        committer = new Committer(fetcher.feeds, book, mode.autoCommit());
        StartOffsets starts = new StartOffsets(new Offsets(brokers), book, settings.start());
        routes = new Routes(nameService, starts);
        QueueLocks locks = new QueueLocks(brokers, settings.group(), clientId, mode.locking());
        ownership = new Ownership(fetcher.feeds, starts, committer, locks, mode.locking(), settings.drainTimeout());
    }

    public Feeds feeds() {
        return fetcher.feeds;
    }

    public Routes routes() {
        return routes;
    }

    /** Makes the coordinating thread assign the queues again at once. */
    public void requestRebalance() {
        alarm.ring();
    }

    /**
     * Takes the first queues on the caller's thread, and closes everything if that fails.
     *
     * @param ended runs last, on the coordinating thread
     */
    public void start(Allocation allocation, boolean daemon, Runnable ended) throws IOException {
        try {
            synchronized (this) {
                ownership.want(allocation.decide());
                acquireFirst();
            }
        } catch (IOException | RuntimeException e) {
            handBack(allocation);
            throw e;
        }
        thread = Threads.start("coordinator", daemon, () -> {
            while (!closing) {
                step(allocation, alarm.await(pauseNanos()));
            }
            handBack(allocation);
            ended.run();
        });
    }

    /** One broker of several may be away. */
    private void acquireFirst() throws IOException {
        try {
            ownership.acquire();
        } catch (ClientException e) {
            if (!e.isTemporary()) {
                throw e;
            }
        }
    }

    /** For a caller that has changed the allocation, and goes on once the feeds agree with it. */
    public synchronized void follow(Allocation allocation) throws IOException {
        ownership.want(allocation.decide());
        ownership.release(true);
        ownership.acquire();
    }

    private synchronized long pauseNanos() {
        long nowNanos = System.nanoTime();
        long pauseNanos = Math.min(rebalanceAtNanos - nowNanos, commitAtNanos - nowNanos);
        return ownership.isSettled() ? pauseNanos : Math.min(pauseNanos, HAND_OVER_NANOS);
    }

    private synchronized void step(Allocation allocation, boolean rung) {
        if (!closing && (rung || System.nanoTime() - rebalanceAtNanos >= 0)) {
            boolean settled = attempt(() -> ownership.want(allocation.decide())) && allocation.isSettled();
            settled &= attempt(ownership::renewLocks);
            rebalanceAtNanos = System.nanoTime() + (settled ? REBALANCE_NANOS : RETRY_NANOS);
        }
        attempt(() -> ownership.release(false));
        if (!closing) {
            attempt(ownership::acquire);
        }
        if (alarm.takeCommitRequest() || System.nanoTime() - commitAtNanos >= 0) {
            attempt(() -> committer.commitIfAutomatic(feeds().all()));
            commitAtNanos = System.nanoTime() + COMMIT_NANOS;
        }
    }

    private boolean attempt(IoAction action) {
        try {
            action.run();
            return true;
        } catch (IOException e) {
            warnings.report(e);
        } catch (RuntimeException e) { // without this thread the consumer would stop in silence
            LOG.error("A consumer has failed, and keeps trying", e);
        }
        return false;
    }

    /** It stays a member to the end, so that the others leave its queues alone. */
    private synchronized void handBack(Allocation allocation) {
        feeds().close();
        ownership.want(Map.of());
        long renewAtNanos = System.nanoTime() + REBALANCE_NANOS;
        while (attempt(() -> ownership.release(true)) && !ownership.isSettled()) {
            alarm.await(HAND_OVER_NANOS);
            if (System.nanoTime() - renewAtNanos >= 0) {
                renewAtNanos += REBALANCE_NANOS;
                attempt(ownership::renewLocks);
            }
        }
        allocation.leave();
        warnings.silence();
        connections.close();
    }

    public void commit() throws IOException {
        committer.commit(feeds().all());
    }

    /** See {@link Fetcher#takeRefusal}. */
    public @Nullable ClientException takeRefusal() {
        return fetcher.takeRefusal();
    }

    public boolean isClosing() {
        return closing;
    }

    public void beginClose() {
        closing = true;
        feeds().close();
        alarm.wake();
    }

    public void awaitClosed() {
        Threads.join(Objects.requireNonNull(thread));
    }
}
