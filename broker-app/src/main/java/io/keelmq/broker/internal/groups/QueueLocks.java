package io.keelmq.broker.internal.groups;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.body.QueueLockRequest;
import io.keelmq.store.internal.state.OffsetKey;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Which member of a group may consume a queue in order. A lock belongs to a client id and outlives its connection,
 * unless it is only for handing the queue over. */
public final class QueueLocks {
    private static final long LEASE_NANOS = TimeUnit.SECONDS.toNanos(60);
    private static final int MAX_LOCKS = 1 << 17;

    private final Time time;
    /** Oldest renewal first. */
    private final Map<Key, Lease> leases = new LinkedHashMap<>();

    private record Key(String group, String topic, int queueId) {}

    private record Lease(String clientId, long renewedNanos, boolean handOver) {}

    public QueueLocks(Time time) {
        this.time = time;
    }

    /** Takes or renews what it can, and returns what the client now holds of the queues asked for. */
    synchronized List<MessageQueue> lock(QueueLockRequest request, Set<String> members) {
        long now = time.monotonicNanos();
        for (Iterator<Lease> oldest = leases.values().iterator();
                oldest.hasNext() && now - oldest.next().renewedNanos() >= LEASE_NANOS; ) {
            oldest.remove();
        }
        Lease lease = new Lease(request.clientId(), now, request.handOver());
        List<MessageQueue> held = new ArrayList<>();
        for (MessageQueue queue : request.queues()) {
            Key key = new Key(request.group(), queue.topic(), queue.queueId());
            free(key, request.clientId());
            leases.computeIfPresent(
                    key, (same, old) -> old.handOver() && !members.contains(old.clientId()) ? null : old);
            if (leases.size() < MAX_LOCKS
                    && Names.topicProblem(queue.topic()).isEmpty()
                    && leases.putIfAbsent(key, lease) == null) {
                held.add(queue);
            }
        }
        return held;
    }

    synchronized void unlock(QueueLockRequest request) {
        request.queues()
                .forEach(queue -> free(new Key(request.group(), queue.topic(), queue.queueId()), request.clientId()));
    }

    /** The client that consumes the queue in order; empty for none. */
    synchronized String holderOf(OffsetKey queue) {
        Lease lease = leases.get(new Key(queue.group(), queue.topic(), queue.queueId()));
        return lease == null || lease.handOver() || time.monotonicNanos() - lease.renewedNanos() >= LEASE_NANOS
                ? ""
                : lease.clientId();
    }

    synchronized void restore(OffsetKey queue, String clientId) {
        leases.put(
                new Key(queue.group(), queue.topic(), queue.queueId()),
                new Lease(clientId, time.monotonicNanos(), false));
    }

    /** A group that holds one consumes in order. */
    public synchronized boolean anyHeldBy(String group) {
        long now = time.monotonicNanos();
        return leases.entrySet().stream()
                .anyMatch(lease -> lease.getKey().group().equals(group)
                        && !lease.getValue().handOver()
                        && now - lease.getValue().renewedNanos() < LEASE_NANOS);
    }

    private void free(Key key, String clientId) {
        leases.computeIfPresent(key, (same, lease) -> lease.clientId().equals(clientId) ? null : lease);
    }
}
