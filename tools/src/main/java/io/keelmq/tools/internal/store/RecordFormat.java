package io.keelmq.tools.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.commitlog.internal.ControlRecord;
import io.keelmq.common.internal.compression.MessageBody;
import io.keelmq.message.internal.Header;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.state.StateChangeCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;

/** Converts a CommitLog record into the named fields that {@code dump log} prints. */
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
                            .map(ChangeFormat::fieldsOf)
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
            fields.put("settles", ChangeFormat.fieldsOfPendingId(RecordLink.settledIdOf(record.link())));
        }
        putBinaryFields(fields, record);
        if (!record.hasNullBody()) {
            putBody(fields, record, fullBody);
        }
    }

    private static void putBinaryFields(JSONObject fields, RecordView record) {
        byte[] key = record.key();
        if (key != null) {
            fields.put("keyBase64", base64(key));
        }
        List<JSONObject> headers = new ArrayList<>();
        for (Header header : record.headers()) {
            byte[] value = header.value();
            headers.add(JSONObject.of(
                    "nameBase64", base64(header.name()), "valueBase64", value == null ? null : base64(value)));
        }
        if (!headers.isEmpty()) {
            fields.put("headers", headers);
        }
    }

    private static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static void putBody(JSONObject fields, RecordView record, boolean fullBody) {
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
            fields.put("bodyBase64", cut(base64(bytes), fullBody));
        }
    }

    private static String cut(String text, boolean whole) {
        return whole || text.codePointCount(0, text.length()) <= SHORT_BODY_CHARS
                ? text
                : text.substring(0, text.offsetByCodePoints(0, SHORT_BODY_CHARS)) + "...";
    }
}
