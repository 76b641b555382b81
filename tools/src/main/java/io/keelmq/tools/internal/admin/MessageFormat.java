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
import io.keelmq.tools.internal.Times;
import io.keelmq.tools.internal.Units;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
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

    /** All about a message, on several lines. */
    static String whole(StoredMessage message) {
        return Stream.of(
                        message.id(),
                        "  Stored      " + Times.show(message.storeTime().toEpochMilli()) + ", at offset "
                                + message.offset() + " of " + message.queue(),
                        "  Tag         " + message.tag().orElse("-"),
                        "  Keys        " + (message.keys().isEmpty() ? "-" : String.join(" ", message.keys())),
                        "  Properties  " + (message.properties().isEmpty() ? "-" : new TreeMap<>(message.properties())),
                        "  Body        " + text(message))
                .map(SafeText::line)
                .collect(Collectors.joining(System.lineSeparator()));
    }

    static String json(StoredMessage message) {
        JSONObject json = withoutBody(message);
        Body body = message.storedBody();
        try {
            putBytes(json, body.plain());
        } catch (ClientException e) {
            putAsStored(json, body);
        }
        return SafeText.json(json.toString());
    }

    /** A compressed body stays so: unpacked, it might be too large to send. */
    static String exported(StoredMessage message) {
        JSONObject json = withoutBody(message);
        if (message.storedBody().compression().isPresent()) {
            putAsStored(json, message.storedBody());
        } else {
            putBytes(json, message.storedBody().stored());
        }
        return SafeText.json(json.toString());
    }

    private static JSONObject withoutBody(StoredMessage message) {
        Map<String, String> properties = new TreeMap<>(message.allProperties());
        SHOWN_APART.forEach(properties::remove);
        return place(message.source(), message.offset(), message.id(), message.offsetId())
                .fluentPut("bornTime", message.bornTime().toString())
                .fluentPut("storeTime", message.storeTime().toString())
                .fluentPut("reconsumeTimes", message.attempt() - 1)
                .fluentPut("tag", message.tag().orElse(null))
                .fluentPut("keys", message.keys())
                .fluentPut("flag", message.flag() == 0 ? null : message.flag())
                .fluentPut("properties", properties);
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

    private static void putAsStored(JSONObject json, Body body) {
        json.put("compression", body.compression().orElseThrow());
        json.put("bodyBase64", Base64.getEncoder().encodeToString(body.stored()));
    }

    private static void putBytes(JSONObject json, byte[] plain) {
        try {
            json.put("body", UTF_8.newDecoder().decode(ByteBuffer.wrap(plain)).toString());
        } catch (CharacterCodingException e) {
            json.put("bodyBase64", Base64.getEncoder().encodeToString(plain));
        }
    }
}
