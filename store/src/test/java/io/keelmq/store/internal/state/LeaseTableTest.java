package io.keelmq.store.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.store.internal.config.FlushMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class LeaseTableTest {
    private static final OffsetKey KEY = new OffsetKey("workers", "jobs", 0);

    private static List<LeaseBlock.Entry> entriesOf(LeaseTable table) {
        return table.before(KEY, Long.MAX_VALUE, Integer.MAX_VALUE).entries();
    }

    @Test
    void agreesWithAMapOfSingleLeasesAlsoAfterASnapshot() {
        Random random = new Random(1);
        LeaseTable table = new LeaseTable();
        TreeMap<Long, LeaseBlock.Entry> model = new TreeMap<>();

        for (long now = 1; now <= 500; now++) {
            long[] offsets =
                    random.longs(random.nextInt(20), 0, 300).distinct().sorted().toArray();
            long until = now + random.nextInt(50);
            boolean counts = random.nextBoolean();
            boolean starts = random.nextBoolean();
            for (LeaseBlock block : LeaseBlock.of(offsets, now, until, counts)) {
                if (starts) {
                    table.put(KEY, block, now);
                } else {
                    table.end(KEY, block.firstOffset(), block.offsets());
                }
            }
            for (long offset : offsets) {
                Lease lease = new Lease(KEY.group(), KEY.topic(), KEY.queueId(), offset, now);
                model.compute(offset, (same, old) -> starts ? new LeaseBlock.Entry(lease, until, counts) : null);
            }
            long time = now;
            assertThat(Set.copyOf(table.dueBy(now, Integer.MAX_VALUE).entries()))
                    .isEqualTo(model.values().stream()
                            .filter(entry -> entry.untilMillis() <= time)
                            .collect(Collectors.toSet()));
            assertThat(table.summaries().get(KEY))
                    .isEqualTo(model.isEmpty() ? null : new LeaseTable.Summary(model.size(), model.firstKey()));
        }

        List<StateChange> snapshot = new ArrayList<>();
        table.addSnapshotTo(snapshot);
        List<StateChange> decoded = StateChangeCodec.decode(
                StateChangeCodec.encode(snapshot, Integer.MAX_VALUE).get(0));
        LeaseTable restored =
                new BrokerState(FlushMode.SYNC_FLUSH, decoded, 0).delivery().leases();
        assertThat(entriesOf(restored)).containsExactlyInAnyOrderElementsOf(model.values());
        table.removeIf(KEY::equals);
        assertThat(table.bytes()).isZero();
    }
}
