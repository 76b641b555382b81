package io.keelmq.tools.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.message.Body;
import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.client.internal.send.SendReceipt;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.tools.internal.SafeText;
import io.keelmq.tools.internal.Units;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Messages as single lines that are safe on a terminal. The JSON forms are a promise to scripts. */
final class MessageFormat {
    private static final List<String> SHOWN_APART = Stream.of(
                    PropertyName.UNIQ_KEY, PropertyName.TAGS, PropertyName.KEYS)
            .map(PropertyName::text)
            .toList();

    private MessageFormat() {}

    static String text(StoredMessage message) {
        try {
            return SafeText.line(message.storedBody().plain());
        } catch (ClientException e) {
            return SafeText.line(
                    "[" + Units.bytes(message.storedBody().stored().length) + " not shown: " + e.getMessage() + "]");
        }
    }

    static String json(StoredMessage message) {
        Map<String, String> properties = new TreeMap<>(message.allProperties());
        SHOWN_APART.forEach(properties::remove);
        JSONObject json = place(message.source(), message.offset(), message.id(), message.offsetId())
                .fluentPut("bornTime", message.bornTime().toString())
                .fluentPut("storeTime", message.storeTime().toString())
                .fluentPut("reconsumeTimes", message.attempt() - 1)
                .fluentPut("tag", message.tag().orElse(null))
                .fluentPut("keys", message.keys())
                .fluentPut("properties", properties);
        putBody(json, message.storedBody());
        return SafeText.json(json.toString());
    }

    static String json(SendReceipt receipt) {
        return SafeText.json(place(receipt.target(), receipt.offset(), receipt.id(), receipt.offsetId())
                .toString());
    }

    private static JSONObject place(TopicQueue queue, long offset, String id, String offsetId) {
        return new JSONObject()
                .fluentPut("topic", queue.topic())
                .fluentPut("broker", queue.broker().name())
                .fluentPut("queue", queue.id())
                .fluentPut("offset", offset)
                .fluentPut("id", id)
                .fluentPut("offsetId", offsetId);
    }

    private static void putBody(JSONObject json, Body body) {
        byte[] plain;
        try {
            plain = body.plain();
        } catch (ClientException e) {
            json.put("compression", body.compression().orElseThrow());
            json.put("bodyBase64", Base64.getEncoder().encodeToString(body.stored()));
            return;
        }
        try {
            json.put("body", UTF_8.newDecoder().decode(ByteBuffer.wrap(plain)).toString());
        } catch (CharacterCodingException e) {
            json.put("bodyBase64", Base64.getEncoder().encodeToString(plain));
        }
    }
}
