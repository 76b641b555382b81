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
    static final int MAX_BARE_BYTES = 64;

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

    /** Also refuses comments, which fastjson2 would take, as brackets could hide among them. */
    public static void checkShape(byte[] body, int maxDepth) {
        int depth = 0;
        int bareBytes = 0;
        byte quote = 0;
        for (int at = 0; at < body.length; at++) {
            byte b = body[at];
            bareBytes = quote != 0 || b <= ' ' || b == ',' || b == ':' || b == '[' || b == ']' || b == '{' || b == '}'
                    ? 0
                    : bareBytes + 1;
            if (bareBytes > MAX_BARE_BYTES) {
                throw ProtocolException.unreadable(
                        "the body has a number or word of over " + MAX_BARE_BYTES + " bytes");
            } else if (quote != 0) {
                at += b == '\\' ? 1 : 0;
                quote = b == quote ? 0 : quote;
            } else if (b == '"' || b == '\'') {
                quote = b;
            } else if (b == '/') {
                throw ProtocolException.unreadable("the body is not a JSON object");
            } else if (b == '}' || b == ']') {
                depth--;
            } else if ((b == '{' || b == '[') && ++depth > maxDepth) {
                throw ProtocolException.unreadable("the body is nested deeper than " + maxDepth + " (maxJsonDepth)");
            }
        }
    }
}
