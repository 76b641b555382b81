package io.keelmq.core.internal.offsets;

import io.keelmq.core.internal.groups.GroupMembers;
import io.keelmq.core.internal.groups.PullConnections;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.ResetFence;
import java.util.Collections;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Protects an offset reset from the consumers that are running, and decides when that protection ends. Without the
 * fence, a consumer's next commit would undo the reset. So the queue's commits are ignored, and its pulls are
 * redirected to the new offset, until a consumer shows that it has seen the reset. The fence is in the log. Who has
 * seen it is kept only here, and is learnt again after a restart. Thread-safe.
 */
public final class ResetFences {
    private static final class Observers {
        final ResetFence fence;

        /** The connections on which a pull was redirected to the new offset. */
        final Set<ClientConnection> redirected = weakSet();

        /** The connections that have asked for the group's offset since the reset. */
        final Set<ClientConnection> queried = weakSet();

        Observers(ResetFence fence) {
            this.fence = fence;
        }

        private static Set<ClientConnection> weakSet() {
            return Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
        }
    }

    private final ConsumerOffsets offsets;
    private final GroupMembers members;
    private final PullConnections pullers;
    private final Map<OffsetKey, Observers> byQueue = new ConcurrentHashMap<>();

    public ResetFences(ConsumerOffsets offsets, GroupMembers members, PullConnections pullers) {
        this.offsets = offsets;
        this.members = members;
        this.pullers = pullers;
    }

    boolean hasConsumers(String group, String topic) {
        return !members.of(group).isEmpty() || pullers.isPulling(group, topic);
    }

    /** Forgets the fences that have ended in another way than through this class. */
    public void sweep() {
        byQueue.keySet().removeIf(key -> offsets.resetFence(key) == null);
    }

    public boolean isPending(String group, String topic, int queueId) {
        return offsets.resetFence(new OffsetKey(group, topic, queueId)) != null;
    }

    /** Call this before the offset is read. */
    void onQuery(OffsetKey key, ClientConnection connection) {
        Observers observers = find(key);
        if (observers != null) {
            observers.queried.add(connection);
        }
    }

    /**
     * Whether a commit takes effect. It does if the group had no consumers at its reset, unless it may come from a
     * consumer that was merely disconnected then.
     */
    boolean admitsCommit(OffsetKey key, ClientConnection connection, boolean oneWay) {
        Observers observers = find(key);
        if (observers == null) {
            return true;
        }
        boolean fromConsumer = oneWay || members.find(key.group(), connection) != null;
        boolean counts = !observers.fence.hadConsumers() && (!fromConsumer || observers.queried.contains(connection));
        if (counts) {
            release(key, observers);
        }
        return counts;
    }

    /** Ends the fence if this pull shows that its consumer has seen the reset. */
    public void onPull(OffsetKey key, long queueOffset, long commitOffset, ClientConnection connection) {
        Observers observers = find(key);
        if (observers == null) {
            return;
        }
        long target = observers.fence.offset();
        boolean atTarget = queueOffset == target && (commitOffset < 0 || commitOffset == target);
        boolean queried = observers.queried.contains(connection);
        // Either sign alone is too weak for a running consumer: it may ask for the offset to show its lag, or be at the
        // target with older messages still in flight.
        boolean startsAfresh = observers.fence.hadConsumers() ? queried && atTarget : queried || atTarget;
        if (startsAfresh || observers.redirected.contains(connection)) {
            release(key, observers);
        }
    }

    /** The offset to which a pull must be redirected, or empty if it may be served. */
    public OptionalLong redirect(String group, String topic, int queueId, ClientConnection connection) {
        Observers observers = find(new OffsetKey(group, topic, queueId));
        if (observers == null) {
            return OptionalLong.empty();
        }
        observers.redirected.add(connection);
        return OptionalLong.of(observers.fence.offset());
    }

    private void release(OffsetKey key, Observers observers) {
        offsets.releaseFence(key, observers.fence);
        byQueue.remove(key, observers);
    }

    private @Nullable Observers find(OffsetKey key) {
        ResetFence fence = offsets.resetFence(key);
        return fence == null
                ? null
                : byQueue.compute(
                        key,
                        (same, known) -> known != null && known.fence.equals(fence) ? known : new Observers(fence));
    }
}
