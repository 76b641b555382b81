package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.route.QueueKey;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Releases and acquires queues until a consumer has its target assignment. A queue is released in three steps: its
 * running batches finish, its offset is committed, and its lock is released. The next owner waits for that lock. Not
 * thread-safe.
 */
final class Rebalancer {
    private static final Logger LOG = LoggerFactory.getLogger(Rebalancer.class);

    /** Half of the 60 s for which brokers grant a lock. */
    private static final long LOCK_VALID_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final PrefetchBuffers buffers;
    private final StartOffsets starts;
    private final OffsetCommitter committer;
    private final QueueLocks locks;
    private final QueueLockMode locking;
    private final long drainNanos;

    private final Map<QueueBuffer, Long> releasingSince = new HashMap<>();
    private final Map<QueueKey, Long> awaitedSince = new HashMap<>();
    private Map<QueueKey, AssignedQueue> target = Map.of();

    Rebalancer(
            PrefetchBuffers buffers,
            StartOffsets starts,
            OffsetCommitter committer,
            QueueLocks locks,
            QueueLockMode locking,
            Duration drain) {
        this.buffers = buffers;
        this.starts = starts;
        this.committer = committer;
        this.locks = locks;
        this.locking = locking;
        drainNanos = drain.toNanos();
    }

    void setTarget(Map<QueueKey, AssignedQueue> sources) {
        target = sources;
        awaitedSince.keySet().retainAll(sources.keySet());
        buffers.expectQueues(sources.size());
    }

    boolean isBalanced() {
        return buffers.assignment().equals(target.keySet());
    }

    /**
     * Releases the queues that are no longer assigned. When {@code closing}, neither ordering nor a failed commit
     * delays that.
     */
    void release(boolean closing) throws IOException {
        long nowNanos = System.nanoTime();
        List<QueueBuffer> all = buffers.all();
        releasingSince.keySet().retainAll(Set.copyOf(all));
        List<QueueBuffer> done = new ArrayList<>();
        for (QueueBuffer buffer : all) {
            AssignedQueue source = target.get(buffer.id);
            boolean idle = buffers.setReleasing(buffer, source == null);
            if (source != null) {
                buffer.queue = source.queue();
                releasingSince.remove(buffer);
            } else if (isOverdue(buffer, nowNanos) && !idle && (closing || locking != QueueLockMode.ORDER)) {
                LOG.warn(
                        "The drain timeout has expired, so {} is released with unfinished messages, which will be redelivered",
                        buffer.id);
                done.add(buffer);
            } else if (idle) {
                done.add(buffer);
            }
        }
        try {
            PerBroker.forEach(
                    done, buffer -> buffer.queue, (broker, ofBroker) -> commitAndRemove(ofBroker, closing, nowNanos));
        } finally {
            Set<QueueKey> kept = buffers.assignment();
            locks.unlockAllBut(id -> kept.contains(id) || target.containsKey(id));
        }
    }

    private boolean isOverdue(QueueBuffer buffer, long nowNanos) {
        return nowNanos - releasingSince.computeIfAbsent(buffer, first -> nowNanos) >= drainNanos;
    }

    private void commitAndRemove(List<QueueBuffer> done, boolean closing, long nowNanos) throws IOException {
        try {
            committer.commitIfAutomatic(done);
        } catch (IOException first) {
            try {
                committer.commitIfAutomatic(done); // retries on a new connection
            } catch (IOException e) {
                if (!closing
                        && e instanceof ClientException known
                        && known.isTemporary()
                        && !isOverdue(done.get(0), nowNanos)) {
                    throw e;
                }
                LOG.warn(
                        "Could not commit {} queue(s), so their last messages will be redelivered: {}",
                        done.size(),
                        e.getMessage());
            }
        }
        done.forEach(buffers::remove);
    }

    void acquire() throws IOException {
        Set<QueueKey> present = buffers.assignment();
        List<AssignedQueue> missing = target.values().stream()
                .filter(source -> !present.contains(source.queue().key()))
                .toList();
        PerBroker.forEach(missing, AssignedQueue::queue, (broker, sources) -> {
            long nowNanos = System.nanoTime();
            if (locking != QueueLockMode.NONE) {
                locks.lock(broker, sources.stream().map(AssignedQueue::queue).toList());
            }
            List<AssignedQueue> free = sources.stream()
                    .filter(source -> mayStart(source, nowNanos))
                    .toList();
            List<Long> offsets =
                    starts.of(free.stream().map(AssignedQueue::queue).toList());
            for (int i = 0; i < free.size(); i++) {
                QueueBuffer buffer = new QueueBuffer(free.get(i), offsets.get(i));
                buffer.lockedUntilNanos = locking == QueueLockMode.ORDER ? nowNanos + LOCK_VALID_NANOS : null;
                awaitedSince.remove(buffer.id);
                buffers.add(buffer);
            }
        });
    }

    /**
     * A hand-over waits for the lock only up to the drain timeout, because RocketMQ keeps a crashed member's lock for a
     * minute.
     */
    private boolean mayStart(AssignedQueue source, long nowNanos) {
        QueueKey id = source.queue().key();
        return switch (locking) {
            case NONE -> true;
            case ORDER -> locks.holds(id);
            case HAND_OVER ->
                locks.holds(id)
                        || !source.hasOtherMembers()
                        || nowNanos - awaitedSince.computeIfAbsent(id, first -> nowNanos) >= drainNanos;
        };
    }

    /**
     * Drops a queue whose lock another member now holds. It does not commit, which would overwrite that member's
     * offset.
     */
    void renewLocks() throws IOException {
        if (locking == QueueLockMode.NONE) {
            return;
        }
        PerBroker.forEach(buffers.all(), buffer -> buffer.queue, (broker, ofBroker) -> {
            long nowNanos = System.nanoTime();
            List<QueueBuffer> locked =
                    ofBroker.stream().filter(buffer -> locks.holds(buffer.id)).toList();
            locks.lock(broker, ofBroker.stream().map(buffer -> buffer.queue).toList());
            for (QueueBuffer buffer : locked) {
                if (!locks.holds(buffer.id)) {
                    LOG.warn(
                            "Another member holds the lock of {}; uncommitted messages will be redelivered", buffer.id);
                    buffers.remove(buffer);
                } else if (locking == QueueLockMode.ORDER) {
                    buffers.lockedUntil(buffer, nowNanos + LOCK_VALID_NANOS);
                }
            }
        });
    }
}
