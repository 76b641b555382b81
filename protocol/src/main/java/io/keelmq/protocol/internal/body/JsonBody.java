package io.keelmq.protocol.internal.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONArray;
import com.alibaba.fastjson2.JSONObject;
import com.alibaba.fastjson2.JSONReader;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.frame.FrameLayout;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads and writes JSON bodies as plain trees: no class is ever named by, or bound to, what a peer sent. */
public final class JsonBody {
    /** Reading a number takes time that grows with the square of its length. */
    private static final int MAX_BARE_BYTES = 64;

    private JsonBody() {}

    public static byte[] encode(Map<String, Object> json) {
        return JSON.toJSONBytes(json);
    }

    /** Parses the body and hands it to the reader. Throws {@link ProtocolException} if either finds it unsound. */
    public static <T> T decode(byte[] body, Function<JSONObject, T> reader) {
        checkShape(body, FrameLayout.MAX_JSON_DEPTH);
        JSONObject json;
        try {
            json = JSON.parseObject(new String(body, UTF_8), JSONReader.Feature.DisableReferenceDetect);
        } catch (RuntimeException e) { // fastjson2 also throws index and number exceptions at broken text
            throw ProtocolException.unreadable("the body is not a JSON object");
        }
        if (json == null) {
            throw ProtocolException.unreadable("the body is empty");
        }
        makeKeysText(json);
        return reader.apply(json);
    }

    /** RocketMQ writes numbers and objects as keys, and fastjson2 leaves them so, in maps whose type promises text. */
    private static void makeKeysText(@Nullable Object value) {
        if (value instanceof JSONObject object) {
            Map<?, ?> parsed = new LinkedHashMap<>(object);
            object.clear();
            parsed.forEach((key, member) -> {
                makeKeysText(member);
                object.put(key instanceof Map || key instanceof List ? "{}" : String.valueOf(key), member);
            });
        } else if (value instanceof JSONArray array) {
            array.forEach(JsonBody::makeKeysText);
        }
    }

    /** Also refuses single quotes and comments, which fastjson2 would take, as brackets could hide among them. */
    public static void checkShape(byte[] body, int maxDepth) {
        int depth = 0;
        int bareBytes = 0;
        boolean inString = false;
        for (int at = 0; at < body.length; at++) {
            byte b = body[at];
            bareBytes = inString || b <= ' ' || b == ',' || b == ':' || b == '[' || b == ']' || b == '{' || b == '}'
                    ? 0
                    : bareBytes + 1;
            if (bareBytes > MAX_BARE_BYTES) {
                throw ProtocolException.unreadable(
                        "the body has a number or word of over " + MAX_BARE_BYTES + " bytes");
            } else if (b == '"') {
                inString = !inString;
            } else if (inString) {
                at += b == '\\' ? 1 : 0;
            } else if (b == '\'' || b == '/') {
                throw ProtocolException.unreadable("the body is not a JSON object");
            } else if (b == '}' || b == ']') {
                depth--;
            } else if ((b == '{' || b == '[') && ++depth > maxDepth) {
                throw ProtocolException.unreadable("the body is nested deeper than " + maxDepth + " (maxJsonDepth)");
            }
        }
    }

    static String text(JSONObject json, String name) {
        if (json.get(name) instanceof String text) {
            return text;
        }
        throw wrong(name, "text");
    }

    static String text(JSONObject json, String name, String fallback) {
        return json.get(name) == null ? fallback : text(json, name);
    }

    static long int64(JSONObject json, String name, long fallback) {
        Object value = json.get(name);
        if (value == null) {
            return fallback;
        }
        if (value instanceof Integer || value instanceof Long) {
            return ((Number) value).longValue();
        }
        throw wrong(name, "a whole number");
    }

    static int int32(JSONObject json, String name) {
        if (json.get(name) instanceof Integer number) {
            return number;
        }
        throw wrong(name, "a whole number");
    }

    static JSONObject object(JSONObject json, String name) {
        if (json.get(name) instanceof JSONObject object) {
            return object;
        }
        throw wrong(name, "an object");
    }

    /** An absent list is empty. */
    static <T> List<T> objects(JSONObject json, String name, Function<JSONObject, T> reader) {
        return list(json, name, JSONObject.class).stream().map(reader).toList();
    }

    /** An absent list is empty. */
    static <T> List<T> list(JSONObject json, String name, Class<T> type) {
        Object value = json.get(name);
        if (value == null) {
            return List.of();
        }
        if (value instanceof JSONArray array && array.stream().allMatch(type::isInstance)) {
            return array.stream().map(type::cast).toList();
        }
        throw wrong(name, type == String.class ? "a list of texts" : "a list of objects");
    }

    private static ProtocolException wrong(String name, String kind) {
        return ProtocolException.unreadable(name + " in the body must be " + kind);
    }
}
