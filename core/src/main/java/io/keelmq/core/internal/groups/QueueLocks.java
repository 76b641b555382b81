package io.keelmq.core.internal.groups;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.store.internal.state.OffsetKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Grants the locks that let one member of a consumer group consume a queue in order. A lock belongs to a client id and
 * outlives its connection, unless it was taken only to make the queue's next owner wait for a commit. Each
 * {@link Subgroup} can have one holder of a queue, and {@link SubgroupCursors} keeps the order between those holders.
 */
public final class QueueLocks {
    private static final long LEASE_NANOS = TimeUnit.SECONDS.toNanos(60);
    private static final int MAX_LOCKS = 1 << 17;

    private final Time time;

    /** Oldest renewal first. */
    private final Map<OffsetKey, List<Lease>> leases = new LinkedHashMap<>();

    private int count;

    private record Lease(String clientId, long renewedNanos, boolean handOver) {
        boolean hasExpired(long nowNanos) {
            return nowNanos - renewedNanos >= LEASE_NANOS;
        }

        boolean keepsOrder(long nowNanos) {
            return !handOver && !hasExpired(nowNanos);
        }
    }

    public QueueLocks(Time time) {
        this.time = time;
    }

    /**
     * Takes or renews what it can, and returns what the client now holds of the queues asked for.
     *
     * @param inOtherSubgroup whether a holder may share a queue with the client
     */
    synchronized List<QueueName> lock(
            QueueLockSpec request,
            Predicate<String> isLegalTopic,
            Set<String> members,
            Predicate<String> inOtherSubgroup) {
        long now = time.monotonicNanos();
        dropExpired(now);
        List<QueueName> held = new ArrayList<>();
        for (QueueName queue : request.queues()) {
            OffsetKey key = new OffsetKey(request.group(), queue.topic(), queue.queueId());
            free(key, lease -> lease.hasExpired(now) || (lease.handOver() && !members.contains(lease.clientId())));
            boolean renews = free(key, lease -> lease.clientId().equals(request.clientId()));
            if (count < MAX_LOCKS
                    && isLegalTopic.test(queue.topic())
                    && (renews || leasesOf(key).stream().map(Lease::clientId).allMatch(inOtherSubgroup))) {
                add(key, new Lease(request.clientId(), now, request.handOver()));
                held.add(queue);
            }
        }
        return held;
    }

    private void dropExpired(long nowNanos) {
        for (Iterator<List<Lease>> oldest = leases.values().iterator(); oldest.hasNext(); ) {
            List<Lease> ofQueue = oldest.next();
            if (!ofQueue.stream().allMatch(lease -> lease.hasExpired(nowNanos))) {
                return;
            }
            count -= ofQueue.size();
            oldest.remove();
        }
    }

    synchronized void unlock(QueueLockSpec request) {
        request.queues()
                .forEach(queue -> free(
                        new OffsetKey(request.group(), queue.topic(), queue.queueId()),
                        lease -> lease.clientId().equals(request.clientId())));
    }

    /** The client that consumes the queue in order, or empty. Of several, it is always the same one. */
    synchronized String holderOf(OffsetKey queue) {
        long now = time.monotonicNanos();
        return leasesOf(queue).stream()
                .filter(lease -> lease.keepsOrder(now))
                .map(Lease::clientId)
                .min(Comparator.naturalOrder())
                .orElse("");
    }

    synchronized void restore(OffsetKey queue, String clientId) {
        free(queue, lease -> true);
        add(queue, new Lease(clientId, time.monotonicNanos(), false));
    }

    /** Whether the group holds any lock for ordered consumption. */
    public synchronized boolean anyHeldBy(String group) {
        long now = time.monotonicNanos();
        return leases.entrySet().stream()
                .filter(queue -> queue.getKey().group().equals(group))
                .flatMap(queue -> queue.getValue().stream())
                .anyMatch(lease -> lease.keepsOrder(now));
    }

    private List<Lease> leasesOf(OffsetKey key) {
        return leases.getOrDefault(key, List.of());
    }

    private void add(OffsetKey key, Lease lease) {
        List<Lease> all =
                Stream.concat(leasesOf(key).stream(), Stream.of(lease)).toList();
        leases.remove(key); // so that it moves to the end
        leases.put(key, all);
        count++;
    }

    /** Returns whether there was such a lease. */
    private boolean free(OffsetKey key, Predicate<Lease> which) {
        List<Lease> before = leasesOf(key);
        List<Lease> kept = before.stream().filter(which.negate()).toList();
        leases.compute(key, (same, old) -> kept.isEmpty() ? null : kept);
        count -= before.size() - kept.size();
        return kept.size() < before.size();
    }
}
