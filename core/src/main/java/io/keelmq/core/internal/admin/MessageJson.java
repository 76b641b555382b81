package io.keelmq.core.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.message.internal.SysFlag;
import io.keelmq.store.internal.state.PendingRecord;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.zip.InflaterInputStream;

/**
 * Converts a stored message to the JSON that the API returns. A long body is shortened; the tools' {@code message} and
 * {@code export} give all of it.
 */
final class MessageJson {
    private static final int MAX_BODY_BYTES = 4096;

    private MessageJson() {}

    static String idOf(RecordView record) {
        return Objects.requireNonNullElse(
                record.properties().value(PropertyName.UNIQ_KEY),
                record.storeHost().offsetId(record.position()));
    }

    /** A delayed or half message is shown with the queue that it is bound for, and without an offset. */
    static JSONObject of(RecordView record) {
        boolean waits = record.topic().equals(Names.PENDING_TOPIC);
        Map<String, String> properties = new TreeMap<>(record.properties().toMap());
        properties.remove(PropertyName.UNIQ_KEY.text());
        properties.keySet().removeIf(name -> name.startsWith("__KEEL_"));
        String keys = Objects.requireNonNullElse(properties.remove(PropertyName.KEYS.text()), "");
        JSONObject json = JSONObject.of(
                        "id", idOf(record), "topic", waits ? PendingRecord.topicOf(record) : record.topic())
                .fluentPut("queue", waits ? PendingRecord.queueIdOf(record) : record.queueId())
                .fluentPut("offset", waits ? null : record.queueOffset())
                .fluentPut("bornTime", record.bornTimeMillis())
                .fluentPut("storeTime", record.storeTimeMillis())
                .fluentPut(
                        "dueTime",
                        waits && record.queueId() == PendingRecord.TIMERS ? PendingRecord.dueOf(record) : null)
                .fluentPut("reconsumeTimes", record.reconsumeTimes())
                .fluentPut("tag", properties.remove(PropertyName.TAGS.text()))
                .fluentPut(
                        "keys",
                        Arrays.stream(keys.split(" ", -1))
                                .filter(key -> !key.isEmpty())
                                .toList())
                .fluentPut("properties", properties)
                .fluentPut("bodyBytes", record.bodyBytes());
        putBody(json, record);
        return json;
    }

    private static void putBody(JSONObject json, RecordView record) {
        byte[] body = record.body();
        if ((record.sysFlag() & SysFlag.COMPRESSED) != 0) {
            try (InputStream plain = new InflaterInputStream(new ByteArrayInputStream(body))) {
                body = plain.readNBytes(MAX_BODY_BYTES + 1);
            } catch (IOException notZlib) {
                json.put("compressed", true);
            }
        }
        boolean cut = body.length > MAX_BODY_BYTES;
        byte[] shown = Arrays.copyOf(body, Math.min(body.length, MAX_BODY_BYTES));
        CharBuffer text = CharBuffer.allocate(shown.length);
        if (UTF_8.newDecoder().decode(ByteBuffer.wrap(shown), text, !cut).isError()) {
            json.put("bodyBase64", Base64.getEncoder().encodeToString(shown));
        } else {
            json.put("body", text.flip().toString());
        }
        json.put("bodyCut", cut);
    }
}
