package io.keelmq.store.internal.metadata;

import io.keelmq.commitlog.internal.Flusher;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.append.Appender;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.QueueKey;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.support.StoreHealth;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Appends state changes to the CommitLog, one writer at a time. Each change is dispatched before the next writer
 * starts, so the state that a writer reads is still current when its record is written.
 */
public final class StateWriter {
    /** Computes changes from the current state, while no other change can be made. */
    public interface ChangeSupplier {
        List<StateChange> get() throws IOException;
    }

    private final Appender appender;
    private final Flusher flusher;
    private final Dispatcher dispatcher;
    private final BrokerState state;
    private final QueueTable queues;
    private final StoreHealth health;

    /** The log must be flushed through here for all changes of {@link #commitConcurrently} to be durable. */
    private long lastConcurrentPosition = -1;

    public StateWriter(
            Appender appender,
            Flusher flusher,
            Dispatcher dispatcher,
            BrokerState state,
            QueueTable queues,
            StoreHealth health) {
        this.appender = appender;
        this.flusher = flusher;
        this.dispatcher = dispatcher;
        this.state = state;
        this.queues = queues;
        this.health = health;
    }

    /**
     * Blocks until the changes are flushed and dispatched, and lets no other change be written meanwhile. Deletions need
     * that: a power loss must not undo one and keep the records that were written because of it.
     */
    public synchronized void commit(ChangeSupplier supplier) throws IOException {
        health.requireNotFailed();
        List<StateChange> changes = supplier.get();
        if (!changes.isEmpty()) {
            try {
                var unused = appender.appendChanges(changes, false);
                flusher.flush();
            } finally {
                dispatcher.catchUp(); // also after a failure, as some of the records may be in the log
            }
        }
    }

    /** Like {@link #commit}. If that succeeds, it runs {@code then} before any other change can be made. */
    synchronized void commitThen(ChangeSupplier supplier, Runnable then) throws IOException {
        commit(supplier);
        then.run();
    }

    /**
     * Like {@link #commit}, for changes that delete nothing. Other changes, such as leases, do not wait for its flush.
     * With nothing to change it still waits for the previous such call, which may have made the same change.
     */
    public void commitConcurrently(ChangeSupplier supplier) throws IOException {
        flusher.flushThrough(appendUnflushed(supplier));
    }

    private synchronized long appendUnflushed(ChangeSupplier supplier) throws IOException {
        health.requireNotFailed();
        List<StateChange> changes = supplier.get();
        if (!changes.isEmpty()) {
            try {
                var unused = appender.appendChanges(changes, false);
            } finally {
                dispatcher.catchUp();
                lastConcurrentPosition = dispatcher.dispatched() - 1;
            }
        }
        return lastConcurrentPosition;
    }

    /** Blocks until the changes are dispatched. The future completes when they may be acknowledged. */
    public synchronized CompletableFuture<Void> append(ChangeSupplier supplier, boolean needsFlush) throws IOException {
        try {
            return appender.appendChanges(supplier.get(), needsFlush);
        } finally {
            dispatcher.catchUp();
        }
    }

    /** Like {@link #append}, for messages that also change the state. */
    public synchronized CompletableFuture<Void> appendRecords(AppendBatch batch) throws IOException {
        CompletableFuture<Void> durable = appender.append(batch);
        dispatcher.catchUp();
        return durable;
    }

    synchronized void deleteTopic(String name, Runnable alongside) throws IOException {
        health.requireNotFailed();
        Topic topic = state.topic(name);
        if (topic != null) {
            appender.appendDeletion(topic);
            try {
                flusher.flush();
            } finally {
                dispatcher.catchUp();
                alongside.run();
            }
        }
    }

    /**
     * Copies the whole state to the head of the log, followed by these changes, so that it no longer depends on earlier
     * records.
     */
    public void commitSnapshot(ChangeSupplier following) throws IOException {
        commit(() -> {
            // A power loss must not keep an offset of the snapshot, but lose the pop that had moved it there.
            flushAndDispatch();
            List<StateChange> changes = state.snapshot();
            for (ConsumeQueue queue : queues.all()) {
                changes.add(new StateChange.QueueBounds(
                        new QueueKey(queue.topic(), queue.queueId()), queue.minOffset(), queue.next()));
            }
            changes.addAll(following.get());
            return changes;
        });
    }

    /** Returns the change that makes a queue's messages before this offset unreadable. */
    public static StateChange raiseMinOffset(ConsumeQueue queue, long offset) {
        return new StateChange.QueueBounds(new QueueKey(queue.topic(), queue.queueId()), offset, offset);
    }

    /** Blocks until everything written so far is flushed and visible. */
    public void flushAndDispatch() throws IOException {
        flusher.flush();
        dispatcher.catchUp();
    }

    void purge(String topic) throws IOException {
        commit(() -> {
            flushAndDispatch();
            return queues.of(topic).stream()
                    .filter(queue -> queue.minOffset() < queue.visibleEnd())
                    .map(queue -> raiseMinOffset(queue, queue.visibleEnd()))
                    .toList();
        });
    }
}
