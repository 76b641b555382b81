package io.keelmq.core.internal.admin;

import io.keelmq.core.internal.inspect.AdminExecutor;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.delivery.PendingAdmin;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.LeaseTable;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.PendingRecord;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells a trace whether a message is popped and not yet acknowledged. The leases that have moved into pending records have
 * no index, so it reads the oldest 32,768 of those once.
 */
final class OpenLeases {
    private static final int MAX_PAGES = 16;
    private static final int PAGE = 2048;

    private record Leased(OffsetKey key, long offset) {}

    private final LeaseTable table;
    private final DeliveryService delivery;
    private @Nullable Set<Leased> leased;

    OpenLeases(LeaseTable table, DeliveryService delivery) {
        this.table = table;
        this.delivery = delivery;
    }

    boolean contains(OffsetKey key, long offset) {
        if (table.isLeased(key, offset)) {
            return true;
        }
        if (leased == null) {
            leased = read();
        }
        return leased.contains(new Leased(key, offset));
    }

    private Set<Leased> read() {
        Set<Leased> all = new HashSet<>();
        long from = 0;
        for (int i = 0; i < MAX_PAGES && from >= 0; i++) {
            PendingAdmin.Page<Lease> page =
                    AdminExecutor.await(delivery.listPending(PendingRecord.LEASES, from, PAGE, Lease::of));
            page.items().forEach(lease -> all.add(new Leased(lease.key(), lease.offset())));
            from = page.next();
        }
        return all;
    }
}
