package io.keelmq.store.internal.state;

import io.keelmq.message.internal.NameEscapes;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Holds the broker state that RocketMQ's config files lack: leases, reset fences, transaction checks, POP
 * modes, queue locks and deletion tombstones. The dispatcher updates it, and any thread may read it.
 */
public final class DeliveryState {
    /** The prefix of a group's tombstone. Topic names are escaped, so none starts with it. */
    private static final String GROUP_TOMBSTONE = "@";

    private final Map<OffsetKey, ResetFence> resetFences = new ConcurrentHashMap<>();
    private final Map<Long, TransactionCheck> transactionChecks = new ConcurrentHashMap<>();
    private final Map<String, Long> tombstones = new ConcurrentHashMap<>();
    private final Map<OffsetKey, OrderedLease> orderedLeases = new ConcurrentHashMap<>();
    private final Map<List<String>, RequestMode> requestModes = new ConcurrentHashMap<>();

    private final Map<OffsetKey, String> locks = new ConcurrentHashMap<>();

    private final LeaseTable leases = new LeaseTable();

    DeliveryState() {}

    void apply(RecordView message) {
        long settled = RecordLink.settledIdOf(message.link());
        if (settled != RecordLink.NO_PENDING_ID) {
            transactionChecks.remove(settled);
        } else if (message.link() == RecordLink.REPLACES_LEASE
                && message.topic().equals(Names.PENDING_TOPIC)) {
            Lease lease = Lease.of(message);
            leases.end(lease.key(), lease.offset(), LeaseBlock.bitOf(lease.offset()));
        }
    }

    void offsetMoved(OffsetKey key, long offset) {
        resetFences.computeIfPresent(key, (same, fence) -> fence.offset() == offset ? fence : null);
    }

    void apply(StateChange change, long position) {
        if (change instanceof StateChange.EndLeases end) {
            leases.end(end.key(), end.firstOffset(), end.offsets());
        } else if (change instanceof StateChange.ExtendLease extend) {
            LeaseBlock next = extend.replacement();
            if ((leases.offsetsAround(extend.key(), next.firstOffset()) & next.offsets()) != 0) {
                leases.put(extend.key(), next, position);
            }
        } else if (change instanceof StateChange.PutLeases put) {
            leases.put(put.key(), put.block(), position);
        } else if (change instanceof StateChange.PutOrderedLease put) {
            orderedLeases.compute(put.key(), (key, old) -> put.lease().held().isEmpty() ? null : put.lease());
        } else if (change instanceof StateChange.PutResetFence put) {
            resetFences.compute(put.key(), (key, old) -> put.fence().equals(ResetFence.NONE) ? null : put.fence());
        } else if (change instanceof StateChange.DeleteOffset delete) {
            resetFences.remove(delete.key());
        } else if (change instanceof StateChange.PutTransactionCheck put) {
            transactionChecks.put(put.pendingId(), put.check());
        } else if (change instanceof StateChange.Settle settle) {
            transactionChecks.remove(settle.pendingId());
        } else if (change instanceof StateChange.PutRequestMode put) {
            requestModes.put(List.of(put.mode().group(), put.mode().topic()), put.mode());
        } else if (change instanceof StateChange.PutLock put) {
            locks.compute(put.key(), (key, old) -> put.clientId().isEmpty() ? null : put.clientId());
        } else if (change instanceof StateChange.Tombstone tombstone) {
            tombstones.merge(tombstone.topic(), tombstone.position(), Math::max);
        } else if (change instanceof StateChange.ExpireLog expire) {
            // All earlier pending records were copied or dropped.
            tombstones.values().removeIf(deletedAt -> deletedAt < expire.position());
            transactionChecks.values().removeIf(check -> check.position() < expire.position());
        } else if (change instanceof StateChange.DeleteTopic delete) {
            tombstones.put(NameEscapes.escape(delete.topic()), position);
            resetFences.keySet().removeIf(key -> key.topic().equals(delete.topic()));
            leases.removeIf(key -> key.topic().equals(delete.topic()));
            orderedLeases.keySet().removeIf(key -> key.topic().equals(delete.topic()));
            requestModes.values().removeIf(mode -> mode.topic().equals(delete.topic()));
        } else if (change instanceof StateChange.DeleteGroup delete) {
            if (delete.withOffsets()) {
                leases.removeIf(key -> key.group().equals(delete.group()));
                tombstones.put(GROUP_TOMBSTONE + delete.group(), position);
            }
            resetFences.keySet().removeIf(key -> key.group().equals(delete.group()));
            orderedLeases
                    .keySet()
                    .removeIf(key -> delete.withOffsets() && key.group().equals(delete.group()));
            requestModes.values().removeIf(mode -> mode.group().equals(delete.group()));
        }
    }

    void addSnapshotTo(List<StateChange> changes) {
        tombstones.forEach((topic, position) -> changes.add(new StateChange.Tombstone(topic, position)));
        leases.addSnapshotTo(changes);
        orderedLeases.forEach((key, lease) -> changes.add(new StateChange.PutOrderedLease(key, lease)));
        resetFences.forEach((key, fence) -> changes.add(new StateChange.PutResetFence(key, fence)));
        transactionChecks.forEach(
                (pendingId, check) -> changes.add(new StateChange.PutTransactionCheck(pendingId, check)));
        requestModes.values().forEach(mode -> changes.add(new StateChange.PutRequestMode(mode)));
        locks.forEach((key, clientId) -> changes.add(new StateChange.PutLock(key, clientId)));
    }

    /** A live, read-only view. */
    public Map<OffsetKey, String> locks() {
        return Collections.unmodifiableMap(locks);
    }

    public LeaseTable leases() {
        return leases;
    }

    public boolean wasDeletedSince(String topic, long position) {
        return !tombstones.isEmpty() && tombstones.getOrDefault(NameEscapes.escape(topic), -1L) > position;
    }

    /** Whether the group was deleted with its offsets. */
    public boolean wasGroupDeletedSince(String group, long position) {
        return !tombstones.isEmpty() && tombstones.getOrDefault(GROUP_TOMBSTONE + group, -1L) > position;
    }

    /** Returns the position of the latest deletion of a topic or group that may still have pending records, or -1. */
    public long lastDeletion() {
        return tombstones.values().stream().max(Long::compare).orElse(-1L);
    }

    public @Nullable ResetFence resetFence(OffsetKey key) {
        return resetFences.get(key);
    }

    /** Null if the half message has not been checked since it was stored. */
    public @Nullable TransactionCheck lastCheckOf(RecordView half) {
        TransactionCheck check = transactionChecks.get(PendingRecord.idOf(half));
        return check != null && check.position() == half.position() ? check : null;
    }

    public @Nullable OrderedLease orderedLease(OffsetKey key) {
        return orderedLeases.get(key);
    }

    public @Nullable RequestMode requestMode(String group, String topic) {
        return requestModes.get(List.of(group, topic));
    }
}
