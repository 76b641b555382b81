package io.keelmq.tools.internal.store;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.store.internal.state.LeaseBlock;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.QueueKey;
import io.keelmq.store.internal.state.StateChange;
import java.util.BitSet;
import java.util.List;

/** Converts a state change from the CommitLog into the named fields that {@code dump log} prints. */
final class ChangeFormat {
    private ChangeFormat() {}

    static JSONObject fieldsOf(StateChange change) {
        if (change instanceof StateChange.PutTopic put) {
            return JSONObject.of("putTopic", put.topic().toJson());
        } else if (change instanceof StateChange.DeleteTopic delete) {
            return JSONObject.of("deleteTopic", delete.topic());
        } else if (change instanceof StateChange.PutGroup put) {
            return JSONObject.of("putGroup", put.group().toJson());
        } else if (change instanceof StateChange.DeleteGroup delete) {
            return JSONObject.of("deleteGroup", delete.group(), "withOffsets", delete.withOffsets());
        } else if (change instanceof StateChange.PutOffset put) {
            return JSONObject.of("putOffset", fieldsOf(put.key()).fluentPut("offset", put.offset()));
        } else if (change instanceof StateChange.DeleteOffset delete) {
            return JSONObject.of("deleteOffset", fieldsOf(delete.key()));
        } else if (change instanceof StateChange.QueueBounds bounds) {
            return JSONObject.of(
                    "queueBounds",
                    fieldsOf(bounds.queue())
                            .fluentPut("lowest", bounds.minOffset())
                            .fluentPut("next", bounds.next()));
        } else if (change instanceof StateChange.Settle settle) {
            return JSONObject.of("settle", fieldsOfPendingId(settle.pendingId()));
        } else if (change instanceof StateChange.AdvanceOffset advance) {
            return JSONObject.of(
                    "advanceOffset",
                    fieldsOf(advance.key()).fluentPut("from", advance.from()).fluentPut("to", advance.to()));
        } else if (change instanceof StateChange.StartLeases start) {
            StateChange.AdvanceOffset advance = start.advance();
            return JSONObject.of(
                    "startLeases",
                    fieldsOf(advance.key(), start.blocks())
                            .fluentPut("from", advance.from())
                            .fluentPut("to", advance.to()));
        } else if (change instanceof StateChange.ExtendLease extend) {
            return JSONObject.of("extendLease", fieldsOf(extend.key(), List.of(extend.replacement())));
        } else if (change instanceof StateChange.PutLeases put) {
            return JSONObject.of("putLeases", fieldsOf(put.key(), List.of(put.block())));
        } else if (change instanceof StateChange.EndLeases end) {
            List<Long> offsets = BitSet.valueOf(new long[] {end.offsets()}).stream()
                    .mapToObj(bit -> end.firstOffset() + bit)
                    .toList();
            return JSONObject.of("endLeases", fieldsOf(end.key()).fluentPut("offsets", offsets));
        } else if (change instanceof StateChange.Tombstone tombstone) {
            return JSONObject.of("tombstone", tombstone.topic(), "position", tombstone.position());
        } else if (change instanceof StateChange.PutOrderedLease put) {
            return JSONObject.of("putOrderedLease", fieldsOf(put.key()).fluentPut("lease", put.lease()));
        } else if (change instanceof StateChange.PutRequestMode put) {
            return JSONObject.of("putRequestMode", put.mode());
        } else if (change instanceof StateChange.PutLock put) {
            return JSONObject.of("putLock", fieldsOf(put.key()).fluentPut("clientId", put.clientId()));
        } else if (change instanceof StateChange.PutSetting put) {
            return JSONObject.of("putSetting", JSONObject.of("key", put.key(), "value", put.value()));
        } else if (change instanceof StateChange.PutTopicBan put) {
            return JSONObject.of(
                    "putTopicBan", JSONObject.of("group", put.group(), "topic", put.topic(), "banned", put.banned()));
        } else if (change instanceof StateChange.PutResetFence put) {
            return JSONObject.of(
                    "putResetFence",
                    fieldsOf(put.key()).fluentPut("offset", put.fence().offset()));
        } else if (change instanceof StateChange.PutTransactionCheck put) {
            return JSONObject.of(
                    "putTransactionCheck",
                    fieldsOfPendingId(put.pendingId())
                            .fluentPut("checks", put.check().count()));
        } else if (change instanceof StateChange.PutValue put) {
            return JSONObject.of(
                    "putValue",
                    JSONObject.of(
                            "namespace", put.key().namespace(), "key", put.key().key(), "value", put.value()));
        } else if (change instanceof StateChange.ClockJump jump) {
            return JSONObject.of("clockJump", jump.position());
        } else if (change instanceof StateChange.Copied copied) {
            return JSONObject.of("copied", JSONObject.of("position", copied.position(), "bytes", copied.bytes()));
        }
        return JSONObject.of("expireLogBefore", ((StateChange.ExpireLog) change).position());
    }

    static JSONObject fieldsOfPendingId(long pendingId) {
        return JSONObject.of("queue", PendingRecord.kindOf(pendingId), "offset", PendingRecord.offsetOf(pendingId));
    }

    private static JSONObject fieldsOf(QueueKey queue) {
        return JSONObject.of("topic", queue.topic(), "queue", queue.queueId());
    }

    private static JSONObject fieldsOf(OffsetKey key, List<LeaseBlock> blocks) {
        List<JSONObject> leases = blocks.stream()
                .flatMap(block -> block.entries(key).stream())
                .map(entry -> JSONObject.of(
                        "offset",
                        entry.lease().offset(),
                        "popTime",
                        entry.lease().popTimeMillis(),
                        "until",
                        entry.untilMillis()))
                .toList();
        return fieldsOf(key).fluentPut("leases", leases);
    }

    private static JSONObject fieldsOf(OffsetKey key) {
        return JSONObject.of("group", key.group(), "topic", key.topic(), "queue", key.queueId());
    }
}
