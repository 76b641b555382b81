package io.keelmq.tools.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Protection;
import io.keelmq.client.internal.message.Body;
import io.keelmq.commitlog.internal.OwnRecord;
import io.keelmq.message.internal.Link;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.state.Change;
import io.keelmq.store.internal.state.ChangeCodec;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.Waiting;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.Base64;
import java.util.Locale;

/** A record of the log as named fields. */
final class RecordFormat {
    private static final int SHORT_BODY_CHARS = 80;

    private RecordFormat() {}

    static JSONObject fieldsOf(RecordView record, boolean foreign, boolean fullBody) {
        OwnRecord kind = OwnRecord.kindOf(record);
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
            putMessage(fields.fluentPut("writer", foreign ? "RocketMQ" : "KeelMQ"), record, fullBody);
        } else if (kind == OwnRecord.CHANGES) {
            fields.put(
                    "changes",
                    ChangeCodec.decode(record.body()).stream()
                            .map(RecordFormat::fieldsOf)
                            .toList());
        } else if (kind != OwnRecord.FILLER) {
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
        if (Link.ticketOf(record.link()) != Link.NO_TICKET) {
            fields.put("settles", fieldsOfTicket(Link.ticketOf(record.link())));
        }
        Body body = new Body(record.body(), record.sysFlag(), Protection.DEFAULT_MAX_INFLATED_BYTES);
        byte[] bytes;
        try {
            bytes = body.plain();
        } catch (ClientException cannotUnpack) {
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

    private static JSONObject fieldsOf(Change change) {
        if (change instanceof Change.PutTopic put) {
            return JSONObject.of("putTopic", put.topic().toJson());
        } else if (change instanceof Change.DeleteTopic delete) {
            return JSONObject.of("deleteTopic", delete.topic());
        } else if (change instanceof Change.PutGroup put) {
            return JSONObject.of("putGroup", put.group().toJson());
        } else if (change instanceof Change.DeleteGroup delete) {
            return JSONObject.of("deleteGroup", delete.group(), "withOffsets", delete.withOffsets());
        } else if (change instanceof Change.PutOffset put) {
            return JSONObject.of("putOffset", fieldsOf(put.key()).fluentPut("offset", put.offset()));
        } else if (change instanceof Change.DeleteOffset delete) {
            return JSONObject.of("deleteOffset", fieldsOf(delete.key()));
        } else if (change instanceof Change.QueueBounds bounds) {
            return JSONObject.of(
                    "queueBounds",
                    JSONObject.of(
                                    "topic",
                                    bounds.queue().topic(),
                                    "queue",
                                    bounds.queue().queueId())
                            .fluentPut("lowest", bounds.lowest())
                            .fluentPut("next", bounds.next()));
        }
        if (change instanceof Change.Settle settle) {
            return JSONObject.of("settle", fieldsOfTicket(settle.ticket()));
        } else if (change instanceof Change.AdvanceOffset advance) {
            return JSONObject.of(
                    "advanceOffset",
                    fieldsOf(advance.key()).fluentPut("from", advance.from()).fluentPut("to", advance.to()));
        } else if (change instanceof Change.Tombstone tombstone) {
            return JSONObject.of("tombstone", tombstone.topic(), "position", tombstone.position());
        } else if (change instanceof Change.PutOrderedLease put) {
            return JSONObject.of("putOrderedLease", fieldsOf(put.key()).fluentPut("lease", put.lease()));
        } else if (change instanceof Change.PutRequestMode put) {
            return JSONObject.of("putRequestMode", put.mode());
        } else if (change instanceof Change.PutLock put) {
            return JSONObject.of("putLock", fieldsOf(put.key()).fluentPut("clientId", put.clientId()));
        }
        return JSONObject.of("expireLogBefore", ((Change.ExpireLog) change).position());
    }

    private static JSONObject fieldsOfTicket(long ticket) {
        return JSONObject.of("queue", Waiting.kindOf(ticket), "offset", Waiting.offsetOf(ticket));
    }

    private static JSONObject fieldsOf(OffsetKey key) {
        return JSONObject.of("group", key.group(), "topic", key.topic(), "queue", key.queueId());
    }
}
