package io.keelmq.protocol.internal.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONArray;
import com.alibaba.fastjson2.JSONObject;
import com.alibaba.fastjson2.JSONReader;
import io.keelmq.protocol.internal.ProtocolException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Reads and writes JSON bodies as plain trees: no class is ever named by, or bound to, what a peer sent. */
public final class JsonBody {
    private static final int MAX_DEPTH = 32;

    private JsonBody() {}

    public static byte[] encode(Map<String, Object> json) {
        return JSON.toJSONBytes(json);
    }

    /** Parses the body and hands it to the reader. Throws {@link ProtocolException} if either finds it unsound. */
    public static <T> T decode(byte[] body, Function<JSONObject, T> reader) {
        checkNesting(body);
        JSONObject json;
        try {
            json = JSON.parseObject(new String(body, UTF_8), JSONReader.Feature.DisableReferenceDetect);
        } catch (RuntimeException e) { // fastjson2 also throws index and number exceptions at broken text
            throw ProtocolException.unreadable("the body is not a JSON object");
        }
        if (json == null) {
            throw ProtocolException.unreadable("the body is empty");
        }
        return reader.apply(json);
    }

    /** Also refuses single quotes and comments, which fastjson2 would take, as brackets could hide among them. */
    private static void checkNesting(byte[] body) {
        int depth = 0;
        boolean inString = false;
        for (int at = 0; at < body.length; at++) {
            byte b = body[at];
            if (b == '"') {
                inString = !inString;
            } else if (inString) {
                at += b == '\\' ? 1 : 0;
            } else if (b == '\'' || b == '/') {
                throw ProtocolException.unreadable("the body is not a JSON object");
            } else if (b == '}' || b == ']') {
                depth--;
            } else if ((b == '{' || b == '[') && ++depth > MAX_DEPTH) {
                throw ProtocolException.unreadable("the body is nested deeper than " + MAX_DEPTH);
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
