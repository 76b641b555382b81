package io.keelmq.store.internal.state;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The part of the state that only delivery needs, and RocketMQ's files do not hold. The dispatcher writes; any thread reads. */
public final class DeliveryState {
    private final Map<String, Long> tombstones = new ConcurrentHashMap<>();
    private final Map<OffsetKey, OrderedLease> orderedLeases = new ConcurrentHashMap<>();
    private final Map<List<String>, RequestMode> requestModes = new ConcurrentHashMap<>();

    private final Map<OffsetKey, String> locks = new ConcurrentHashMap<>();

    DeliveryState() {}

    void apply(Change change, long position) {
        if (change instanceof Change.PutOrderedLease put) {
            orderedLeases.compute(put.key(), (key, old) -> put.lease().held().isEmpty() ? null : put.lease());
        } else if (change instanceof Change.PutRequestMode put) {
            requestModes.put(List.of(put.mode().group(), put.mode().topic()), put.mode());
        } else if (change instanceof Change.PutLock put) {
            locks.compute(put.key(), (key, old) -> put.clientId().isEmpty() ? null : put.clientId());
        } else if (change instanceof Change.Tombstone tombstone) {
            tombstones.merge(tombstone.topic(), tombstone.position(), Math::max);
        } else if (change instanceof Change.ExpireLog expire) { // all that waited before there was moved or dropped
            tombstones.values().removeIf(deletedAt -> deletedAt < expire.position());
        } else if (change instanceof Change.DeleteTopic delete) {
            tombstones.put(delete.topic(), position);
            orderedLeases.keySet().removeIf(key -> key.topic().equals(delete.topic()));
            requestModes.values().removeIf(mode -> mode.topic().equals(delete.topic()));
        } else if (change instanceof Change.DeleteGroup delete) {
            orderedLeases
                    .keySet()
                    .removeIf(key -> delete.withOffsets() && key.group().equals(delete.group()));
            requestModes.values().removeIf(mode -> mode.group().equals(delete.group()));
        }
    }

    void addSnapshotTo(List<Change> changes) {
        tombstones.forEach((topic, position) -> changes.add(new Change.Tombstone(topic, position)));
        orderedLeases.forEach((key, lease) -> changes.add(new Change.PutOrderedLease(key, lease)));
        requestModes.values().forEach(mode -> changes.add(new Change.PutRequestMode(mode)));
        locks.forEach((key, clientId) -> changes.add(new Change.PutLock(key, clientId)));
    }

    /** A live, read-only view. */
    public Map<OffsetKey, String> locks() {
        return Collections.unmodifiableMap(locks);
    }

    public boolean wasDeletedSince(String topic, long position) {
        return tombstones.getOrDefault(topic, -1L) > position;
    }

    public @Nullable OrderedLease orderedLease(OffsetKey key) {
        return orderedLeases.get(key);
    }

    public @Nullable RequestMode requestMode(String group, String topic) {
        return requestModes.get(List.of(group, topic));
    }
}
