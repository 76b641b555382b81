package io.keelmq.broker.internal.offsets;

import io.keelmq.broker.internal.groups.Members;
import io.keelmq.broker.internal.groups.Pullers;
import io.keelmq.broker.internal.network.Connection;
import io.keelmq.protocol.internal.request.PullRequest;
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
 * Decides when the hold of a reset ends. Without the hold, the next commit of a running consumer would undo the reset. So the
 * queue's commits are ignored, and its pulls are sent to the new offset, until a consumer shows that it has seen the reset.
 * The hold is in the log; who has seen it is known only here, and is learnt again after a restart. Any thread.
 */
public final class Resets {
    private static final class Witnesses {
        final ResetFence hold;

        /** A pull of theirs was sent to the new offset. */
        final Set<Connection> told = weakSet();

        /** They have asked for the group's offset since the reset. */
        final Set<Connection> queried = weakSet();

        Witnesses(ResetFence hold) {
            this.hold = hold;
        }

        private static Set<Connection> weakSet() {
            return Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
        }
    }

    private final ConsumerOffsets offsets;
    private final Members members;
    private final Pullers pullers;
    private final Map<OffsetKey, Witnesses> byQueue = new ConcurrentHashMap<>();

    public Resets(ConsumerOffsets offsets, Members members, Pullers pullers) {
        this.offsets = offsets;
        this.members = members;
        this.pullers = pullers;
    }

    boolean hasConsumers(String group, String topic) {
        return !members.of(group).isEmpty() || pullers.isPulling(group, topic);
    }

    /** Forgets the holds that have ended in another way than through this class. */
    public void sweep() {
        byQueue.keySet().removeIf(key -> offsets.resetFence(key) == null);
    }

    public boolean isPending(String group, String topic, int queueId) {
        return offsets.resetFence(new OffsetKey(group, topic, queueId)) != null;
    }

    /** Before the offset is read. */
    void onQuery(OffsetKey key, Connection connection) {
        Witnesses witnesses = find(key);
        if (witnesses != null) {
            witnesses.queried.add(connection);
        }
    }

    /**
     * Whether a commit counts. If the group had no consumers at its reset, it does, unless it may come from one that was
     * only disconnected then.
     */
    boolean admitsCommit(OffsetKey key, Connection connection, boolean oneWay) {
        Witnesses witnesses = find(key);
        if (witnesses == null) {
            return true;
        }
        boolean fromConsumer = oneWay || members.find(key.group(), connection) != null;
        boolean counts = !witnesses.hold.hadConsumers() && (!fromConsumer || witnesses.queried.contains(connection));
        if (counts) {
            release(key, witnesses);
        }
        return counts;
    }

    /** For a pull that has just arrived. */
    public void onPull(PullRequest pull, Connection connection) {
        OffsetKey key = new OffsetKey(pull.group(), pull.topic(), pull.queueId());
        Witnesses witnesses = find(key);
        if (witnesses == null) {
            return;
        }
        long target = witnesses.hold.offset();
        boolean atTarget = pull.queueOffset() == target && (pull.commitOffset() < 0 || pull.commitOffset() == target);
        boolean queried = witnesses.queried.contains(connection);
        // A running consumer may ask for the offset to show its lag, or stand at the target with older messages in
        // hand.
        boolean startsAfresh = witnesses.hold.hadConsumers() ? queried && atTarget : queried || atTarget;
        if (startsAfresh || witnesses.told.contains(connection)) {
            release(key, witnesses);
        }
    }

    /** Where a pull must be sent; empty if it may be served. */
    public OptionalLong tell(String group, String topic, int queueId, Connection connection) {
        Witnesses witnesses = find(new OffsetKey(group, topic, queueId));
        if (witnesses == null) {
            return OptionalLong.empty();
        }
        witnesses.told.add(connection);
        return OptionalLong.of(witnesses.hold.offset());
    }

    private void release(OffsetKey key, Witnesses witnesses) {
        offsets.releaseFence(key, witnesses.hold);
        byQueue.remove(key, witnesses);
    }

    private @Nullable Witnesses find(OffsetKey key) {
        ResetFence hold = offsets.resetFence(key);
        return hold == null
                ? null
                : byQueue.compute(
                        key, (same, known) -> known != null && known.hold.equals(hold) ? known : new Witnesses(hold));
    }
}
