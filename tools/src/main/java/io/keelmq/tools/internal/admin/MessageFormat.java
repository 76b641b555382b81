package io.keelmq.tools.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.pull.Body;
import io.keelmq.client.internal.pull.ReceivedMessage;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.client.internal.send.SendReceipt;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.tools.internal.SafeText;
import io.keelmq.tools.internal.Units;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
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

    static String text(ReceivedMessage message) {
        try {
            return SafeText.line(message.body().plain());
        } catch (ClientException e) {
            return SafeText.line(
                    "[" + Units.bytes(message.body().stored().length) + " not shown: " + e.getMessage() + "]");
        }
    }

    static String json(ReceivedMessage message) {
        Map<String, String> properties = new TreeMap<>(message.properties());
        SHOWN_APART.forEach(properties::remove);
        JSONObject json = place(message.queue(), message.queueOffset(), message.id(), message.offsetId())
                .fluentPut(
                        "bornTime",
                        Instant.ofEpochMilli(message.bornTimeMillis()).toString())
                .fluentPut(
                        "storeTime",
                        Instant.ofEpochMilli(message.storeTimeMillis()).toString())
                .fluentPut("reconsumeTimes", message.reconsumeTimes())
                .fluentPut("tag", message.tag().orElse(null))
                .fluentPut("keys", message.keys())
                .fluentPut("properties", properties);
        putBody(json, message.body());
        return SafeText.json(json.toString());
    }

    static String json(SendReceipt receipt) {
        return SafeText.json(place(receipt.queue(), receipt.queueOffset(), receipt.id(), receipt.offsetId())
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
