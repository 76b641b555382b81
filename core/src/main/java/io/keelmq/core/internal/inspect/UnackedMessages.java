package io.keelmq.core.internal.inspect;

import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.delivery.PendingAdmin;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.PendingRecord;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Counts the messages of one queue that a consumer group has popped and not acknowledged. Its offset has passed them,
 * but they are part of its lag.
 */
public record UnackedMessages(long count, long firstOffset) {
    static final UnackedMessages NONE = new UnackedMessages(0, Long.MAX_VALUE);

    private static final Duration TIME_LIMIT = Duration.ofSeconds(2);
    private static final int PAGE = 2048;

    /**
     * Counts for all queues. The leases that have moved into pending records must be read from the log, so with very many of
     * those it stops early and counts only the oldest.
     */
    static Map<OffsetKey, UnackedMessages> count(StoreMonitor store, DeliveryService delivery) {
        Map<OffsetKey, UnackedMessages> counts = new HashMap<>();
        store.leases()
                .summaries()
                .forEach((key, leases) -> counts.put(key, new UnackedMessages(leases.count(), leases.firstOffset())));
        long endNanos = System.nanoTime() + TIME_LIMIT.toNanos();
        for (long from = store.hasLeaseRecords() ? 0 : -1; from >= 0 && endNanos - System.nanoTime() > 0; ) {
            PendingAdmin.Page<Lease> page = AdminExecutor.within(
                            Duration.ofNanos(endNanos - System.nanoTime()),
                            delivery.listPending(PendingRecord.LEASES, from, PAGE, Lease::of))
                    .orElse(new PendingAdmin.Page<>(List.of(), -1));
            for (Lease lease : page.items()) {
                counts.merge(lease.key(), new UnackedMessages(1, lease.offset()), UnackedMessages::plus);
            }
            from = page.next();
        }
        return counts;
    }

    private UnackedMessages plus(UnackedMessages other) {
        return new UnackedMessages(count + other.count, Math.min(firstOffset, other.firstOffset));
    }
}
