package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.ConnectionPool;
import io.keelmq.client.internal.connection.IoAction;
import io.keelmq.client.internal.connection.Threads;
import io.keelmq.client.internal.pull.OffsetClient;
import io.keelmq.client.internal.pull.PullClient;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.NameServiceClient;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a push or pull consumer's background thread, which rebalances, renews queue locks and commits offsets. On close
 * it releases all queues and leaves the group.
 */
public final class ConsumerCoordinator {
    private static final Logger LOG = LoggerFactory.getLogger(ConsumerCoordinator.class);
    private static final long REBALANCE_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long COMMIT_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long HAND_OVER_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /**
     * Describes how a consumer locks queues and commits.
     *
     * @param maxBatches how many batches of one queue may be unfinished at once
     */
    public record Mode(QueueLockMode locking, int maxBatches, boolean autoCommit) {}

    private final ConnectionPool connections;
    private final CoordinatorSignal signal = new CoordinatorSignal();
    private final ThrottledWarnings warnings;
    private final Fetcher fetcher;
    private final OffsetCommitter committer;
    private final Rebalancer rebalancer;
    private final ConsumerRoutes routes;

    private volatile @Nullable Thread thread;
    private volatile boolean closing;

    // Guarded by this.
    private long rebalanceAtNanos = System.nanoTime();
    private long commitAtNanos = System.nanoTime();

    /** Takes ownership of the connections, and closes them when the consumer has left its group. */
    public ConsumerCoordinator(
            ConnectionPool connections,
            NameServiceClient nameService,
            BrokerClient brokers,
            String clientId,
            ConsumerSettings settings,
            OffsetStore offsetStore,
            Mode mode) {
        this.connections = connections;
        warnings = new ThrottledWarnings(settings.group());
        fetcher = new Fetcher(
                new PullClient(brokers), connections.thread(), settings, mode.maxBatches(), signal, warnings);
        committer = new OffsetCommitter(fetcher.buffers, offsetStore, mode.autoCommit());
        StartOffsets starts = new StartOffsets(new OffsetClient(brokers), offsetStore, settings.start());
        routes = new ConsumerRoutes(nameService, starts);
        QueueLocks locks = new QueueLocks(brokers, settings.group(), clientId, mode.locking());
        rebalancer = new Rebalancer(fetcher.buffers, starts, committer, locks, mode.locking(), settings.drainTimeout());
    }

    public PrefetchBuffers buffers() {
        return fetcher.buffers;
    }

    public ConsumerRoutes routes() {
        return routes;
    }

    /** Makes the coordinating thread assign the queues again at once. */
    public void requestRebalance() {
        signal.requestRebalance();
    }

    /**
     * Acquires the first queues on the caller's thread, then starts the background thread. Closes everything on
     * failure.
     *
     * @param ended runs last, on the background thread
     */
    public void start(AssignmentSource assignmentSource, boolean daemon, Runnable ended) throws IOException {
        try {
            synchronized (this) {
                rebalancer.setTarget(assignmentSource.computeAssignment());
                acquireFirst();
            }
        } catch (IOException | RuntimeException e) {
            releaseAndLeave(assignmentSource);
            throw e;
        }
        thread = Threads.start("coordinator", daemon, () -> {
            while (!closing) {
                step(assignmentSource, signal.await(pauseNanos()));
            }
            releaseAndLeave(assignmentSource);
            ended.run();
        });
    }

    /** Tolerates a temporary failure, because one of several brokers may be down. */
    private void acquireFirst() throws IOException {
        try {
            rebalancer.acquire();
        } catch (ClientException e) {
            if (!e.isTemporary()) {
                throw e;
            }
        }
    }

    /** Applies a changed manual assignment on the caller's thread, and returns when it is in effect. */
    public synchronized void applyAssignment(AssignmentSource assignmentSource) throws IOException {
        rebalancer.setTarget(assignmentSource.computeAssignment());
        rebalancer.release(true);
        rebalancer.acquire();
    }

    private synchronized long pauseNanos() {
        long nowNanos = System.nanoTime();
        long pauseNanos = Math.min(rebalanceAtNanos - nowNanos, commitAtNanos - nowNanos);
        return rebalancer.isBalanced() ? pauseNanos : Math.min(pauseNanos, HAND_OVER_NANOS);
    }

    private synchronized void step(AssignmentSource assignmentSource, boolean rebalanceRequested) {
        if (!closing && (rebalanceRequested || System.nanoTime() - rebalanceAtNanos >= 0)) {
            boolean stable = tryRun(() -> rebalancer.setTarget(assignmentSource.computeAssignment()))
                    && assignmentSource.isStable();
            stable &= tryRun(rebalancer::renewLocks);
            rebalanceAtNanos = System.nanoTime() + (stable ? REBALANCE_NANOS : RETRY_NANOS);
        }
        tryRun(() -> rebalancer.release(false));
        if (!closing) {
            tryRun(rebalancer::acquire);
        }
        if (signal.takeCommitRequest() || System.nanoTime() - commitAtNanos >= 0) {
            tryRun(() -> committer.commitIfAutomatic(buffers().all()));
            commitAtNanos = System.nanoTime() + COMMIT_NANOS;
        }
    }

    private boolean tryRun(IoAction action) {
        try {
            action.run();
            return true;
        } catch (IOException e) {
            warnings.report(e);
        } catch (RuntimeException e) { // if this thread died, the consumer would silently stop
            LOG.error("Unexpected error in a consumer's coordinator, which will retry", e);
        }
        return false;
    }

    /** Leaves the group last, so that the other members do not take over queues that are still draining. */
    private synchronized void releaseAndLeave(AssignmentSource assignmentSource) {
        buffers().close();
        rebalancer.setTarget(Map.of());
        long renewAtNanos = System.nanoTime() + REBALANCE_NANOS;
        while (tryRun(() -> rebalancer.release(true)) && !rebalancer.isBalanced()) {
            signal.await(HAND_OVER_NANOS);
            if (System.nanoTime() - renewAtNanos >= 0) {
                renewAtNanos += REBALANCE_NANOS;
                tryRun(rebalancer::renewLocks);
            }
        }
        assignmentSource.leave();
        warnings.stop();
        connections.close();
    }

    public void commit() throws IOException {
        committer.commit(buffers().all());
    }

    /** See {@link Fetcher#takeError}. */
    public @Nullable ClientException takeError() {
        return fetcher.takeError();
    }

    public boolean isClosing() {
        return closing;
    }

    public void beginClose() {
        closing = true;
        buffers().close();
        signal.wake();
    }

    public void awaitClosed() {
        Threads.join(Objects.requireNonNull(thread));
    }
}
