package io.keelmq.common.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONArray;
import com.alibaba.fastjson2.JSONObject;
import com.alibaba.fastjson2.JSONReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parses JSON from the network into plain maps and lists, in bounded time. The text can never name a class to load. */
public final class UntrustedJson {
    public static final int MAX_DEPTH = 32;

    /** Parsing a number takes time that grows with the square of its length. */
    public static final int MAX_BARE_BYTES = 64;

    private UntrustedJson() {}

    /** Throws {@link MalformedJsonException} unless the body is a JSON object within the limits. */
    public static JSONObject parseObject(byte[] body) {
        checkLimits(body, MAX_DEPTH);
        JSONObject json;
        try {
            json = JSON.parseObject(new String(body, UTF_8), JSONReader.Feature.DisableReferenceDetect);
        } catch (RuntimeException e) { // fastjson2 also throws index and number exceptions at broken text
            throw new MalformedJsonException("the body is not a JSON object");
        }
        if (json == null) {
            throw new MalformedJsonException("the body is empty");
        }
        makeKeysText(json);
        return json;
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
            array.forEach(UntrustedJson::makeKeysText);
        }
    }

    /** Bounds the nesting and the length of numbers. It refuses comments, which fastjson2 would accept, because they could hide brackets. */
    public static void checkLimits(byte[] body, int maxDepth) {
        int depth = 0;
        int bareBytes = 0;
        byte quote = 0;
        for (int at = 0; at < body.length; at++) {
            byte b = body[at];
            bareBytes = quote != 0 || b <= ' ' || b == ',' || b == ':' || b == '[' || b == ']' || b == '{' || b == '}'
                    ? 0
                    : bareBytes + 1;
            if (bareBytes > MAX_BARE_BYTES) {
                throw new MalformedJsonException("the body has a number or word of over " + MAX_BARE_BYTES + " bytes");
            } else if (quote != 0) {
                at += b == '\\' ? 1 : 0;
                quote = b == quote ? 0 : quote;
            } else if (b == '"' || b == '\'') {
                quote = b;
            } else if (b == '/') {
                throw new MalformedJsonException("the body is not a JSON object");
            } else if (b == '}' || b == ']') {
                depth--;
            } else if ((b == '{' || b == '[') && ++depth > maxDepth) {
                throw new MalformedJsonException("the body is nested deeper than " + maxDepth + " (maxJsonDepth)");
            }
        }
    }
}
