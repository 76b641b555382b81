package io.keelmq.core.internal.admin;

import io.keelmq.core.internal.inspect.AdminExecutor;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.delivery.PendingAdmin;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.LeaseBlock;
import io.keelmq.store.internal.state.LeaseTable;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.PendingRecord;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells a trace whether a message is popped and not yet acknowledged. The leases that have moved into pending records have
 * no index by offset, so it reads all of those once, and keeps one bit for each.
 */
final class OpenLeases {

    private static final int PAGE = 2048;

    private record Block(OffsetKey key, long firstOffset) {

        static Block around(OffsetKey key, long offset) {
            return new Block(key, LeaseBlock.firstOffsetOf(offset));
        }
    }

    private final LeaseTable table;
    private final DeliveryService delivery;
    private @Nullable Map<Block, Long> offsetsWithRecords;

    OpenLeases(LeaseTable table, DeliveryService delivery) {
        this.table = table;
        this.delivery = delivery;
    }

    boolean contains(OffsetKey key, long offset) {
        if (table.isLeased(key, offset)) {
            return true;
        }
        if (offsetsWithRecords == null) {
            offsetsWithRecords = readRecords();
        }
        return (offsetsWithRecords.getOrDefault(Block.around(key, offset), 0L) & LeaseBlock.bitOf(offset)) != 0;
    }

    private Map<Block, Long> readRecords() {
        Map<Block, Long> offsets = new HashMap<>();
        for (long from = 0; from >= 0; ) {
            PendingAdmin.Page<Lease> page =
                    AdminExecutor.await(delivery.listPending(PendingRecord.LEASES, from, PAGE, Lease::of));
            for (Lease lease : page.items()) {
                offsets.merge(
                        Block.around(lease.key(), lease.offset()),
                        LeaseBlock.bitOf(lease.offset()),
                        (bits, bit) -> bits | bit);
            }
            from = page.next();
        }
        return offsets;
    }
}
