package io.keelmq.store.internal.delivery;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.rocketmq.RocketMqProgress;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.PendingRecord;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the messages that were popped but not acknowledged under RocketMQ, from its POP checkpoint and ack records. */
final class RocketMqPopScanner {
    static final String GROUP = "CID_RMQ_SYS_REVIVE_GROUP";

    /** The leases that were acknowledged. */
    private final Set<Lease> acknowledged = new HashSet<>();

    static boolean isReviveTopic(String topic) {
        return topic.startsWith("rmq_sys_REVIVE_LOG_");
    }

    /** Remembers the record if it is an acknowledgement. */
    void note(RecordView record) {
        JSONObject json = isCheckpoint(record) ? null : RocketMqProgress.parse(record.body());
        if (json != null) {
            List<?> offsets =
                    json.get("aol") instanceof List<?> list ? list : Collections.singletonList(json.get("ao"));
            offsets.stream()
                    .filter(Number.class::isInstance)
                    .forEach(offset -> acknowledged.add(leaseOf(json, ((Number) offset).longValue())));
        }
    }

    /** Returns the open leases of a POP checkpoint record, and none for any other record. */
    List<RocketMqPendingScanner.Pending> leasesOf(RecordView record) {
        JSONObject json = isCheckpoint(record) ? RocketMqProgress.parse(record.body()) : null;
        List<RocketMqPendingScanner.Pending> leases = new ArrayList<>();
        for (int i = 0; json != null && i < Math.min(Long.SIZE, number(json, "n")); i++) {
            long distance =
                    json.get("d") instanceof List<?> list && i < list.size() && list.get(i) instanceof Number given
                            ? given.longValue()
                            : i;
            Lease lease = leaseOf(json, number(json, "so") + distance);
            if ((number(json, "bm") >>> i & 1) == 0
                    && !acknowledged.contains(lease)
                    && Names.groupProblem(lease.group()).isEmpty()) {
                leases.add(new RocketMqPendingScanner.Pending(
                        PendingRecord.LEASES,
                        lease.topic(),
                        lease.draft(lease.popTimeMillis() + number(json, "it"), true)));
            }
        }
        return leases;
    }

    private static boolean isCheckpoint(RecordView record) {
        return "ck".equals(record.properties().value(PropertyName.TAGS));
    }

    private static Lease leaseOf(JSONObject json, long offset) {
        return new Lease(
                String.valueOf(json.get("c")),
                String.valueOf(json.get("t")),
                (int) number(json, "q"),
                offset,
                number(json, "pt"));
    }

    private static long number(JSONObject json, String name) {
        return json.get(name) instanceof Number number ? number.longValue() : 0;
    }
}
