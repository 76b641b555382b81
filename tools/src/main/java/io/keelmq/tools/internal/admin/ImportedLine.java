package io.keelmq.tools.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSONArray;
import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.RawMessage;
import io.keelmq.common.internal.json.MalformedJsonException;
import io.keelmq.common.internal.json.UntrustedJson;
import io.keelmq.common.internal.time.TimeParser;
import io.keelmq.message.internal.PropertyName;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Parses one JSON line of an export into a message to send. Only the body is required.
 *
 * @param topic null if the line names no topic
 * @param queue -1 if the line names no queue
 */
record ImportedLine(@Nullable String topic, int queue, RawMessage message) {
    /**
     * The delay and transaction properties, which would hold the message back again, and the properties that a broker
     * adds.
     */
    private static final Pattern DROPPED_PROPERTIES =
            Pattern.compile("DELAY|TIMER_.*|TRAN_MSG|PGROUP|REAL_TOPIC|REAL_QID|KEEL_EXPIRES_AT|__KEEL_.*");

    private static final Set<String> FIELDS = Set.of(
            "topic",
            "broker",
            "queue",
            "offset",
            "id",
            "offsetId",
            "bornTime",
            "storeTime",
            "reconsumeTimes",
            "tag",
            "keys",
            "properties",
            "flag",
            "compression",
            "body",
            "bodyBase64");

    /** Throws {@link IllegalArgumentException} with a message that describes the problem. */
    static ImportedLine parse(String line) {
        JSONObject json;
        try {
            json = UntrustedJson.parseObject(line.getBytes(UTF_8));
        } catch (MalformedJsonException e) {
            throw new IllegalArgumentException("it is not a JSON object; an import has one on each line", e);
        }
        for (Object name : json.keySet()) {
            if (!FIELDS.contains(String.valueOf(name))) {
                throw new IllegalArgumentException("it has the unknown field " + name);
            }
        }
        Instant bornTime = bornTimeIn(json);
        RawMessage message = RawMessage.of(bodyIn(json), propertiesIn(json))
                .withFlag(wholeNumber(json, "flag").orElse(0))
                .withBornTime(bornTime);
        return new ImportedLine(
                field(json, "topic", String.class).orElse(null),
                wholeNumber(json, "queue").orElse(-1),
                field(json, "compression", String.class)
                        .map(message::withCompression)
                        .orElse(message));
    }

    private static <T> Optional<T> field(JSONObject json, String name, Class<T> type) {
        Object value = json.get(name);
        if (value != null && !type.isInstance(value)) {
            throw new IllegalArgumentException("its field " + name + " has the wrong type");
        }
        return Optional.ofNullable(type.cast(value));
    }

    /** Spreadsheets and data frames write 3 as {@code 3.0} or {@code "3"}. */
    private static Optional<Integer> wholeNumber(JSONObject json, String name) {
        try {
            return Optional.ofNullable(json.get(name))
                    .map(value -> Integer.valueOf(value.toString().strip().replaceFirst("\\.0*$", "")));
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("its field " + name + " is not a whole number", e);
        }
    }

    private static String keyOf(@Nullable Object value) {
        if (value instanceof String key) {
            if (key.isEmpty() || key.contains(" ")) {
                throw new IllegalArgumentException("a key cannot be empty or contain a space");
            }
            return key;
        }
        throw new IllegalArgumentException("one of its keys is not a text");
    }

    private static Instant bornTimeIn(JSONObject json) {
        Object time = json.get("bornTime"); // epoch milliseconds may come as a number
        return time == null
                ? Instant.now()
                : TimeParser.instant("its bornTime", time.toString(), Clock.system(ZoneId.systemDefault()));
    }

    private static byte[] bodyIn(JSONObject json) {
        Optional<String> text = field(json, "body", String.class);
        Optional<String> base64 = field(json, "bodyBase64", String.class);
        if (text.isPresent() == base64.isPresent()) {
            throw new IllegalArgumentException("it needs either body or bodyBase64");
        }
        try {
            return text.isPresent()
                    ? text.get().getBytes(UTF_8)
                    : Base64.getDecoder().decode(base64.get());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("its bodyBase64 is not Base64", e);
        }
    }

    private static Map<String, String> propertiesIn(JSONObject json) {
        Map<String, String> properties = new LinkedHashMap<>();
        Map<?, ?> given = field(json, "properties", JSONObject.class).orElseGet(JSONObject::new);
        given.forEach((name, value) -> {
            if (!(value instanceof String text)) {
                throw new IllegalArgumentException("its property " + name + " is not a text");
            }
            if (!DROPPED_PROPERTIES.matcher(String.valueOf(name)).matches()) {
                properties.put(String.valueOf(name), text);
            }
        });
        field(json, "id", String.class).ifPresent(id -> {
            if (id.isEmpty()) {
                throw new IllegalArgumentException("its id cannot be empty");
            }
            properties.put(PropertyName.UNIQ_KEY.text(), id);
        });
        field(json, "tag", String.class).ifPresent(tag -> properties.put(PropertyName.TAGS.text(), tag));
        field(json, "keys", JSONArray.class)
                .filter(keys -> !keys.isEmpty())
                .ifPresent(keys -> properties.put(
                        PropertyName.KEYS.text(),
                        keys.stream().map(ImportedLine::keyOf).collect(Collectors.joining(" "))));
        return properties;
    }
}
