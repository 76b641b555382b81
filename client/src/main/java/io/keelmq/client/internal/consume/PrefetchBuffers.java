package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.consume.QueueBuffer.Batch;
import io.keelmq.client.internal.consume.QueueBuffer.Fetch;
import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.pull.PullResult;
import io.keelmq.client.internal.route.QueueKey;
import io.keelmq.client.internal.route.TopicQueue;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Buffers the prefetched messages of all of a consumer's queues. The network thread fills the buffers, and handler or
 * polling threads take batches from them. Thread-safe.
 */
public final class PrefetchBuffers {
    /** Is called under the lock, so it must not block. */
    interface Listener {
        void fetch(Fetch fetch);

        /** Called when a queue that is being released has no running batch left. */
        void drained();
    }

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition workAvailable = lock.newCondition();
    private final Map<QueueKey, QueueBuffer> buffers = new LinkedHashMap<>();
    private final Deque<QueueBuffer> ready = new ArrayDeque<>();
    private final PrefetchLimit prefetch;
    private final int maxBatches;
    private final Listener listener;
    private PrefetchLimit limitPerQueue;
    private boolean paused;
    private boolean closed;

    /** {@code maxBatches} limits the unfinished batches of each queue. */
    PrefetchBuffers(PrefetchLimit prefetch, int maxBatches, Listener listener) {
        this.prefetch = prefetch;
        this.maxBatches = maxBatches;
        this.listener = listener;
        limitPerQueue = prefetch;
    }

    /**
     * Takes the next batch, visiting the queues round-robin. Returns null after the wait, or once the buffers are
     * closed.
     */
    public @Nullable Batch take(int maxMessages, long waitNanos) throws InterruptedException {
        lock.lock();
        try {
            for (long leftNanos = waitNanos; !closed; ) {
                QueueBuffer buffer = paused ? null : ready.poll();
                if (buffer != null) {
                    buffer.isQueued = false;
                    Batch batch = buffer.hasWork(maxBatches) ? buffer.take(maxMessages) : null;
                    onChanged(buffer);
                    if (batch != null) {
                        return batch;
                    }
                } else if (leftNanos <= 0) {
                    return null;
                } else {
                    leftNanos = workAvailable.awaitNanos(leftNanos);
                }
            }
            return null;
        } finally {
            lock.unlock();
        }
    }

    /** Wakes a waiting thread, starts a pull or reports a drained queue, as the buffer's new state requires. */
    private void onChanged(QueueBuffer buffer) {
        if (!buffer.isQueued && buffer.hasWork(maxBatches)) {
            buffer.isQueued = true;
            ready.add(buffer);
        }
        if (!ready.isEmpty() && !paused) {
            workAvailable.signal();
        }
        Fetch fetch = closed ? null : buffer.beginFetch(limitPerQueue);
        if (fetch != null) {
            listener.fetch(fetch);
        }
        if (buffer.releasing && !buffer.removed && isIdle(buffer)) {
            listener.drained();
        }
    }

    private static boolean isIdle(QueueBuffer buffer) {
        return buffer.batches.stream().noneMatch(batch -> batch.running);
    }

    private void change(QueueBuffer buffer, Runnable change) {
        lock.lock();
        try {
            change.run();
            onChanged(buffer);
        } finally {
            lock.unlock();
        }
    }

    private <T> T locked(Supplier<T> action) {
        lock.lock();
        try {
            return action.get();
        } finally {
            lock.unlock();
        }
    }

    public void finish(Batch batch) {
        change(batch.buffer, () -> batch.buffer.batches.remove(batch));
    }

    /**
     * Finishes the first {@code count} messages of a batch, and returns the rest to the buffer. It must be the queue's
     * last batch.
     */
    public void finishFirst(Batch batch, int count) {
        change(batch.buffer, () -> {
            if (batch.buffer.batches.remove(batch) && batch.holdsOffset && count < batch.messages.size()) {
                batch.buffer.putBack(batch.messages.subList(count, batch.messages.size()));
            }
        });
    }

    /** Returns whether the batch's queue has stayed assigned to this consumer since the batch was taken. */
    public boolean isOwned(Batch batch) {
        return locked(() -> !batch.buffer.removed);
    }

    /** Returns whether the batch's outcome still matters: its queue was neither released nor reset. */
    public boolean isCurrent(Batch batch) {
        return locked(() -> batch.holdsOffset && !batch.buffer.removed);
    }

    /**
     * Keeps the batch unfinished, with these messages, until {@link #retry}. A suspended batch does not delay the
     * release of its queue.
     */
    public void suspend(Batch batch, List<StoredMessage> messages) {
        change(batch.buffer, () -> {
            batch.messages = messages;
            batch.running = false;
            if (!batch.holdsOffset) {
                batch.buffer.batches.remove(batch);
            }
        });
    }

    /** Makes a suspended batch available again. */
    public void retry(Batch batch) {
        change(batch.buffer, () -> {
            if (batch.buffer.batches.contains(batch)) {
                batch.buffer.retries.add(batch);
            }
        });
    }

    public void pause(boolean value) {
        locked(() -> {
            paused = value;
            workAvailable.signalAll();
            return value;
        });
    }

    /** Stops fetching and handing out messages. */
    public void close() {
        locked(() -> {
            closed = true;
            workAvailable.signalAll();
            return true;
        });
    }

    public Set<QueueKey> assignment() {
        return locked(() -> Collections.unmodifiableSet(new LinkedHashSet<>(buffers.keySet())));
    }

    public TopicQueue locate(QueueKey id) throws ClientException {
        return require(id).queue;
    }

    public long position(QueueKey id) throws ClientException {
        return locked(require(id)::position);
    }

    public void seek(QueueKey id, long offset) throws ClientException {
        QueueBuffer buffer = require(id);
        change(buffer, () -> buffer.seek(offset));
    }

    private QueueBuffer require(QueueKey id) throws ClientException {
        return locked(() -> Optional.ofNullable(buffers.get(id)))
                .orElseThrow(() -> new ClientException(id + " is not assigned to this consumer"));
    }

    List<QueueBuffer> all() {
        return locked(() -> List.copyOf(buffers.values()));
    }

    /**
     * Makes every queue pull once more, even if its buffer is full, because only a pull response carries an offset
     * reset.
     */
    public void forcePull() {
        all().forEach(buffer -> change(buffer, () -> buffer.mustPull = true));
    }

    /**
     * Divides the prefetch limit before the queues are added, so that the first queues do not use up the share of the
     * later ones.
     */
    void expectQueues(int queues) {
        locked(() -> limitPerQueue = prefetch.perQueue(Math.max(1, queues)));
    }

    void add(QueueBuffer buffer) {
        change(buffer, () -> buffers.put(buffer.id, buffer));
    }

    void remove(QueueBuffer buffer) {
        change(buffer, () -> {
            buffer.removed = true;
            buffer.seek(buffer.position());
            buffers.remove(buffer.id, buffer);
        });
    }

    /** Returns whether the queue has no running batch. */
    boolean setReleasing(QueueBuffer buffer, boolean releasing) {
        return locked(() -> {
            if (buffer.releasing != releasing) {
                buffer.releasing = releasing;
                onChanged(buffer);
            }
            return isIdle(buffer);
        });
    }

    void lockedUntil(QueueBuffer buffer, long nanos) {
        change(buffer, () -> buffer.lockedUntilNanos = nanos);
    }

    /** Returns the offsets that have changed since {@link #committed} was last called for their queue. */
    Map<QueueBuffer, Long> offsetsToCommit(List<QueueBuffer> which, boolean handedOutCounts) {
        return locked(() -> {
            Map<QueueBuffer, Long> offsets = new LinkedHashMap<>();
            for (QueueBuffer buffer : which) {
                long offset = handedOutCounts ? buffer.position() : buffer.finishedOffset();
                if (offset != buffer.committed && !buffer.removed) {
                    offsets.put(buffer, offset);
                }
            }
            return offsets;
        });
    }

    void committed(QueueBuffer buffer, long offset) {
        locked(() -> buffer.committed = offset);
    }

    /** Applies a pull's result. Null, after a failure, makes the queue repeat the pull. */
    void onFetched(Fetch fetch, @Nullable PullResult pulled) {
        QueueBuffer buffer = fetch.buffer;
        change(buffer, () -> {
            if (buffer.fetch != fetch) {
                return;
            }
            buffer.fetch = null;
            if (pulled != null && (pulled.reset() || pulled.nextOffset() < fetch.offset)) {
                buffer.seek(pulled.nextOffset());
            } else if (pulled != null) {
                buffer.append(pulled.messages(), pulled.nextOffset());
            }
        });
    }
}
