package io.keelmq.store.internal.metadata;

import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.OrderedLease;
import io.keelmq.store.internal.state.ResetFence;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Stores the committed offsets of consumer groups. A commit is readable at once, and many commits are batched into one
 * CommitLog record. Only the methods that throw {@link IOException} block.
 */
public final class ConsumerOffsets {
    private record Waiter(CompletableFuture<Void> done, boolean needsFlush) {}

    private final BrokerState state;
    private final StateWriter writer;
    private final WakeUpSignal writeSignal;
    private final Map<OffsetKey, Long> unwritten = new ConcurrentHashMap<>();
    private final ConcurrentLinkedQueue<Waiter> waiters = new ConcurrentLinkedQueue<>();

    /** Fences that have been released, but whose release is not in the log yet. */
    private final Map<OffsetKey, ResetFence> released = new ConcurrentHashMap<>();

    private final AtomicLong lastResetId = new AtomicLong();

    public ConsumerOffsets(BrokerState state, StateWriter writer, WakeUpSignal writeSignal) {
        this.state = state;
        this.writer = writer;
        this.writeSignal = writeSignal;
    }

    /** Returns the approximate number of offsets. One that has just changed may count twice. */
    public int count() {
        return state.offsets().size() + unwritten.size();
    }

    public OptionalLong committed(String group, String topic, int queueId) {
        Long offset = committed(new OffsetKey(group, topic, queueId));
        return offset == null ? OptionalLong.empty() : OptionalLong.of(offset);
    }

    public Map<OffsetKey, Long> all() {
        // Read first, because offsets move from here into the state.
        Map<OffsetKey, Long> recent = new HashMap<>(unwritten);
        Map<OffsetKey, Long> all = new HashMap<>(state.offsets());
        all.putAll(recent);
        return all;
    }

    /** Visits the key of each offset, some of them twice. Unlike {@link #all}, it copies nothing. */
    public void forEachKey(Consumer<OffsetKey> action) {
        unwritten.keySet().forEach(action);
        state.offsets().keySet().forEach(action);
    }

    private @Nullable Long committed(OffsetKey key) {
        Long offset = unwritten.get(key);
        return offset != null && resetFence(key) == null
                ? offset
                : state.offsets().get(key);
    }

    /** Returns the offset in the log, after writing any buffered commit. It may block. */
    public @Nullable Long written(OffsetKey key) throws IOException {
        if (unwritten.containsKey(key)) {
            write();
        }
        return state.offsets().get(key);
    }

    /**
     * Sets a group's offsets in a topic, ends its ordered leases there, and ignores its commits until {@link
     * #releaseFence}. The future completes when that is as durable as the topic's messages.
     */
    public CompletableFuture<Void> reset(
            Topic topic, Map<OffsetKey, Long> targets, boolean hadConsumers, long nowMillis) throws IOException {
        write();
        long id = lastResetId.updateAndGet(last -> Math.max(last + 1, nowMillis));
        List<StateChange> changes = new ArrayList<>();
        targets.forEach((key, offset) -> {
            if (state.delivery().orderedLease(key) != null) {
                changes.add(new StateChange.PutOrderedLease(key, new OrderedLease(0, "", offset, List.of())));
            }
            changes.add(new StateChange.PutOffset(key, offset));
            changes.add(new StateChange.PutResetFence(key, new ResetFence(id, offset, hadConsumers)));
        });
        return writer.append(() -> topic.isDeleted() ? List.of() : changes, topic.isSync());
    }

    /** Returns the fence that makes the group's commits in this queue be ignored, or null if there is none. */
    public @Nullable ResetFence resetFence(OffsetKey key) {
        ResetFence ended = released.get(key); // read first, because a fence leaves this map after it leaves the state
        ResetFence fence = state.delivery().resetFence(key);
        return fence == null || fence.equals(ended) ? null : fence;
    }

    /** Accepts commits again, unless there has been another reset. The release reaches the log within a second. */
    public void releaseFence(OffsetKey key, ResetFence fence) {
        synchronized (released) {
            if (fence.equals(resetFence(key))) {
                unwritten.remove(key);
                released.put(key, fence);
            }
        }
    }

    /** Commits an offset. It reaches the log within a second. */
    public void commit(String group, String topic, int queueId, long offset) {
        OffsetKey key = new OffsetKey(group, topic, queueId);
        if (resetFence(key) == null && !Objects.equals(committed(key), offset)) {
            unwritten.put(key, offset);
        }
    }

    /** Completes when the commit is as durable as a message of that topic. */
    public CompletableFuture<Void> commitDurably(String group, String topic, int queueId, long offset) {
        commit(group, topic, queueId, offset);
        Waiter waiter = new Waiter(new CompletableFuture<>(), state.isSync(topic));
        waiters.add(waiter);
        writeSignal.raise();
        return waiter.done();
    }

    /** Appends the buffered commits to the log. If that fails, they are kept for the next call. */
    public synchronized void write() throws IOException {
        List<Waiter> batch = new ArrayList<>();
        for (Waiter waiter; (waiter = waiters.poll()) != null; ) {
            batch.add(waiter);
        }
        if (batch.isEmpty() && unwritten.isEmpty() && released.isEmpty()) {
            return;
        }
        Map<OffsetKey, Long> taken = new HashMap<>();
        Map<OffsetKey, ResetFence> ended = new HashMap<>();
        CompletableFuture<Void> durable;
        try {
            durable = writer.append(() -> take(taken, ended), batch.stream().anyMatch(Waiter::needsFlush));
        } catch (IOException e) {
            batch.forEach(waiter -> waiter.done().completeExceptionally(e));
            throw e;
        }
        taken.forEach(unwritten::remove);
        ended.forEach(released::remove);
        var unused =
                durable.whenComplete((nothing, failure) -> batch.forEach(waiter -> complete(waiter.done(), failure)));
    }

    private List<StateChange> take(Map<OffsetKey, Long> taken, Map<OffsetKey, ResetFence> ended) {
        taken.putAll(unwritten);
        ended.putAll(released); // read second, so that a commit after a release is never written without the release
        List<StateChange> changes = new ArrayList<>();
        ended.forEach((key, fence) -> {
            if (fence.equals(state.delivery().resetFence(key))) {
                changes.add(new StateChange.PutResetFence(key, ResetFence.NONE));
            }
        });
        taken.forEach((key, offset) -> {
            ResetFence fence = state.delivery().resetFence(key);
            if (state.topic(key.topic()) != null && (fence == null || fence.equals(ended.get(key)))) {
                changes.add(new StateChange.PutOffset(key, offset));
            }
        });
        return changes;
    }

    private static void complete(CompletableFuture<Void> future, @Nullable Throwable failure) {
        if (failure == null) {
            future.complete(null);
        } else {
            future.completeExceptionally(failure);
        }
    }

    /** Gives the group offset 0 in this queue, unless it has an offset. Blocks until that is on disk. */
    public void startAtZeroIfAbsent(OffsetKey key, Topic topic) throws IOException {
        if (written(key) == null) {
            writer.commitConcurrently(() -> topic.isDeleted() || state.offsets().containsKey(key)
                    ? List.of()
                    : List.of(new StateChange.PutOffset(key, 0)));
        }
    }

    void dropUnwritten(Predicate<OffsetKey> which) {
        unwritten.keySet().removeIf(which);
    }
}
