package io.keelmq.tools.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.KeelException;
import io.keelmq.client.QueueId;
import io.keelmq.client.ReceivedMessage;
import io.keelmq.client.SendResult;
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

/** Formats messages as escaped text or as JSON. Scripts rely on the JSON fields, so they must stay compatible. */
final class MessageFormat {
    private static final List<String> SEPARATE_FIELDS = Stream.of(
                    PropertyName.UNIQ_KEY, PropertyName.TAGS, PropertyName.KEYS)
            .map(PropertyName::text)
            .toList();

    private MessageFormat() {}

    /** Names a queue without its broker, as in {@code queue 3 of orders}. */
    static String describe(QueueId queue) {
        return "queue " + queue.index() + " of " + queue.topic();
    }

    static String text(ReceivedMessage message) {
        try {
            return SafeText.line(message.body());
        } catch (KeelException e) {
            return SafeText.line(
                    "[" + Units.bytes(message.storedBody().length) + " not shown: " + e.getMessage() + "]");
        }
    }

    /** Formats all of a message's fields, on several lines. */
    static String detailed(ReceivedMessage message) {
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

    static String json(ReceivedMessage message) {
        JSONObject json = withoutBody(message);

        try {
            putBytes(json, message.body());
        } catch (KeelException e) {
            putAsStored(json, message);
        }
        return SafeText.json(json.toString());
    }

    /** Leaves a compressed body compressed, because it might be too large to send once decompressed. */
    static String exported(ReceivedMessage message) {
        JSONObject json = withoutBody(message);
        if (message.compression().isPresent()) {
            putAsStored(json, message);
        } else {
            putBytes(json, message.storedBody());
        }
        return SafeText.json(json.toString());
    }

    private static JSONObject withoutBody(ReceivedMessage message) {
        Map<String, String> properties = new TreeMap<>(message.allProperties());
        SEPARATE_FIELDS.forEach(properties::remove);
        return location(message.queue(), message.offset(), message.id(), message.offsetId())
                .fluentPut("bornTime", message.bornTime().toString())
                .fluentPut("storeTime", message.storeTime().toString())
                .fluentPut("reconsumeTimes", message.attempt() - 1)
                .fluentPut("tag", message.tag().orElse(null))
                .fluentPut("keys", message.keys())
                .fluentPut("flag", message.flag() == 0 ? null : message.flag())
                .fluentPut("properties", properties);
    }

    static String json(SendResult receipt) {
        return SafeText.json(location(receipt.queue(), receipt.offset(), receipt.id(), receipt.offsetId())
                .toString());
    }

    private static JSONObject location(QueueId queue, long offset, String id, String offsetId) {
        return new JSONObject()
                .fluentPut("topic", queue.topic())
                .fluentPut("broker", queue.broker())
                .fluentPut("queue", queue.index())
                .fluentPut("offset", offset)
                .fluentPut("id", id)
                .fluentPut("offsetId", offsetId);
    }

    private static void putAsStored(JSONObject json, ReceivedMessage message) {
        json.put("compression", message.compression().orElseThrow());
        json.put("bodyBase64", Base64.getEncoder().encodeToString(message.storedBody()));
    }

    private static void putBytes(JSONObject json, byte[] plain) {
        try {
            json.put("body", UTF_8.newDecoder().decode(ByteBuffer.wrap(plain)).toString());
        } catch (CharacterCodingException e) {
            json.put("bodyBase64", Base64.getEncoder().encodeToString(plain));
        }
    }
}
