package io.keelmq.core.internal.inspect;

import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.delivery.Lease;
import io.keelmq.store.internal.delivery.PendingAdmin;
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
     * Counts for all queues. It reads every open lease, so with very many it stops early and counts only the oldest.
     */
    static Map<OffsetKey, UnackedMessages> count(DeliveryService delivery) {
        Map<OffsetKey, UnackedMessages> counts = new HashMap<>();
        long endNanos = System.nanoTime() + TIME_LIMIT.toNanos();
        for (long from = 0; from >= 0 && endNanos - System.nanoTime() > 0; ) {
            PendingAdmin.Page<Lease> page = AdminExecutor.within(
                            Duration.ofNanos(endNanos - System.nanoTime()),
                            delivery.listPending(PendingRecord.LEASES, from, PAGE, Lease::of))
                    .orElse(new PendingAdmin.Page<>(List.of(), -1));
            for (Lease lease : page.items()) {
                counts.merge(
                        new OffsetKey(lease.group(), lease.topic(), lease.queueId()),
                        new UnackedMessages(1, lease.offset()),
                        UnackedMessages::plus);
            }
            from = page.next();
        }
        return counts;
    }

    private UnackedMessages plus(UnackedMessages other) {
        return new UnackedMessages(count + other.count, Math.min(firstOffset, other.firstOffset));
    }
}
