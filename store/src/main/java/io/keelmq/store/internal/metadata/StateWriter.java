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
 * Writes changes of state, one writer at a time. Between two of them the views hold every change in the log, so what a
 * writer decides from the views is still true when its record lands.
 */
public final class StateWriter {
    /** Works out changes from the views, while no other change can be made. */
    public interface Decision {
        List<StateChange> decide() throws IOException;
    }

    private final Appender appender;
    private final Flusher flusher;
    private final Dispatcher dispatcher;
    private final BrokerState state;
    private final QueueTable queues;
    private final StoreHealth health;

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

    /** Returns once the changes are on disk and in the views. */
    public synchronized void commit(Decision decision) throws IOException {
        health.requireNotFailed();
        List<StateChange> changes = decision.decide();
        if (!changes.isEmpty()) {
            try {
                var unused = appender.appendChanges(changes, false);
                flusher.flush();
            } finally {
                dispatcher.catchUp(); // also after a failure, as some of the records may be in the log
            }
        }
    }

    /** As {@link #commit}; if that succeeds, runs {@code then} before any other change can be made. */
    synchronized void commitThen(Decision decision, Runnable then) throws IOException {
        commit(decision);
        then.run();
    }

    /** As {@link #commitThen}, whether it succeeds or not. */
    synchronized void commitFinally(Decision decision, Runnable last) throws IOException {
        try {
            commit(decision);
        } finally {
            last.run();
        }
    }

    /** Returns once the changes are in the views. The future is as for messages. */
    public synchronized CompletableFuture<Void> append(Decision decision, boolean needsFlush) throws IOException {
        try {
            return appender.appendChanges(decision.decide(), needsFlush);
        } finally {
            dispatcher.catchUp();
        }
    }

    /** As {@link #append}, for records that carry changes with them. */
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

    /** Writes the whole state forward, and then these changes, so that no earlier record is needed for it. */
    public void commitSnapshot(Decision following) throws IOException {
        commit(() -> {
            dispatcher.catchUp();
            List<StateChange> changes = state.snapshot();
            for (ConsumeQueue queue : queues.all()) {
                changes.add(new StateChange.QueueBounds(
                        new QueueKey(queue.topic(), queue.queueId()), queue.minOffset(), queue.next()));
            }
            changes.addAll(following.decide());
            return changes;
        });
    }

    /** The change that ends the reading of a queue before this offset. */
    public static StateChange raiseMinOffset(ConsumeQueue queue, long offset) {
        return new StateChange.QueueBounds(new QueueKey(queue.topic(), queue.queueId()), offset, offset);
    }

    /** Returns once all that is written is on disk, and visible. */
    public void settle() throws IOException {
        flusher.flush();
        dispatcher.catchUp();
    }

    void purge(String topic) throws IOException {
        commit(() -> {
            settle();
            return queues.of(topic).stream()
                    .filter(queue -> queue.minOffset() < queue.visibleEnd())
                    .map(queue -> raiseMinOffset(queue, queue.visibleEnd()))
                    .toList();
        });
    }
}
