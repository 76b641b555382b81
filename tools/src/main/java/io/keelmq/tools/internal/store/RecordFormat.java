package io.keelmq.tools.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.commitlog.internal.ControlRecord;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.compression.MessageBody;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.StateChangeCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.Base64;
import java.util.Locale;

/** A record of the log as named fields. */
final class RecordFormat {
    private static final int SHORT_BODY_CHARS = 80;

    private RecordFormat() {}

    static JSONObject fieldsOf(RecordView record, boolean byRocketMq, boolean fullBody) {
        ControlRecord kind = ControlRecord.kindOf(record);
        JSONObject fields = new JSONObject()
                .fluentPut(
                        "type",
                        kind == null
                                ? "message"
                                : kind.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .fluentPut("position", record.position())
                .fluentPut("size", record.size())
                .fluentPut("storeTime", time(record.storeTimeMillis()));
        if (kind == null) {
            putMessage(fields.fluentPut("writer", byRocketMq ? "RocketMQ" : "KeelMQ"), record, fullBody);
        } else if (kind == ControlRecord.CHANGES) {
            fields.put(
                    "changes",
                    StateChangeCodec.decode(record.body()).stream()
                            .map(RecordFormat::fieldsOf)
                            .toList());
        } else if (kind != ControlRecord.FILLER) {
            fields.put("format", ByteBuffer.wrap(record.body()).getInt());
        }
        return fields;
    }

    static String time(long epochMillis) {
        return Instant.ofEpochMilli(epochMillis).toString();
    }

    private static void putMessage(JSONObject fields, RecordView record, boolean fullBody) {
        fields.fluentPut("topic", record.topic())
                .fluentPut("queue", record.queueId())
                .fluentPut("offset", record.queueOffset())
                .fluentPut("bornTime", time(record.bornTimeMillis()))
                .fluentPut("bornHost", record.bornHost().toString())
                .fluentPut("flag", record.flag())
                .fluentPut("sysFlag", record.sysFlag())
                .fluentPut("reconsumeTimes", record.reconsumeTimes())
                .fluentPut("properties", record.properties().toMap());
        if (RecordLink.settledIdOf(record.link()) != RecordLink.NO_PENDING_ID) {
            fields.put("settles", fieldsOfPendingId(RecordLink.settledIdOf(record.link())));
        }
        MessageBody body = new MessageBody(record.body(), record.sysFlag(), MessageBody.DEFAULT_MAX_INFLATED_BYTES);
        byte[] bytes;
        try {
            bytes = body.decompressed();
        } catch (IOException cannotUnpack) {
            fields.put("compression", body.compression().orElseThrow());
            bytes = body.stored();
        }
        try {
            fields.put(
                    "body",
                    cut(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString(), fullBody));
        } catch (CharacterCodingException notText) {
            fields.put("bodyBase64", cut(Base64.getEncoder().encodeToString(bytes), fullBody));
        }
    }

    private static String cut(String text, boolean whole) {
        return whole || text.codePointCount(0, text.length()) <= SHORT_BODY_CHARS
                ? text
                : text.substring(0, text.offsetByCodePoints(0, SHORT_BODY_CHARS)) + "...";
    }

    private static JSONObject fieldsOf(StateChange change) {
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
                    JSONObject.of(
                                    "topic",
                                    bounds.queue().topic(),
                                    "queue",
                                    bounds.queue().queueId())
                            .fluentPut("lowest", bounds.minOffset())
                            .fluentPut("next", bounds.next()));
        }
        if (change instanceof StateChange.Settle settle) {
            return JSONObject.of("settle", fieldsOfPendingId(settle.pendingId()));
        } else if (change instanceof StateChange.AdvanceOffset advance) {
            return JSONObject.of(
                    "advanceOffset",
                    fieldsOf(advance.key()).fluentPut("from", advance.from()).fluentPut("to", advance.to()));
        } else if (change instanceof StateChange.Tombstone tombstone) {
            return JSONObject.of("tombstone", tombstone.topic(), "position", tombstone.position());
        } else if (change instanceof StateChange.PutOrderedLease put) {
            return JSONObject.of("putOrderedLease", fieldsOf(put.key()).fluentPut("lease", put.lease()));
        } else if (change instanceof StateChange.PutRequestMode put) {
            return JSONObject.of("putRequestMode", put.mode());
        } else if (change instanceof StateChange.PutLock put) {
            return JSONObject.of("putLock", fieldsOf(put.key()).fluentPut("clientId", put.clientId()));
        }
        return JSONObject.of("expireLogBefore", ((StateChange.ExpireLog) change).position());
    }

    private static JSONObject fieldsOfPendingId(long pendingId) {
        return JSONObject.of("queue", PendingRecord.kindOf(pendingId), "offset", PendingRecord.offsetOf(pendingId));
    }

    private static JSONObject fieldsOf(OffsetKey key) {
        return JSONObject.of("group", key.group(), "topic", key.topic(), "queue", key.queueId());
    }
}
