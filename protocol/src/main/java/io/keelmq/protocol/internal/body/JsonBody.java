package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.keelmq.common.internal.json.MalformedJsonException;
import io.keelmq.common.internal.json.UntrustedJson;
import io.keelmq.protocol.internal.ProtocolException;
import java.util.Map;
import java.util.function.Function;

/** Reads and writes the JSON bodies of requests and responses. */
public final class JsonBody {
    private JsonBody() {}

    public static byte[] encode(Map<String, Object> json) {
        return JSON.toJSONBytes(json);
    }

    /** Parses the body and hands it to the reader. Throws {@link ProtocolException} if either finds it malformed. */
    public static <T> T decode(byte[] body, Function<JSONObject, T> reader) {
        try {
            return reader.apply(UntrustedJson.parseObject(body));
        } catch (MalformedJsonException e) {
            throw ProtocolException.invalidFormat(String.valueOf(e.getMessage()));
        }
    }

    /** Throws {@link ProtocolException} if the body is nested too deeply, or would be slow to parse. */
    public static void checkLimits(byte[] body, int maxDepth) {
        try {
            UntrustedJson.checkLimits(body, maxDepth);
        } catch (MalformedJsonException e) {
            throw ProtocolException.invalidFormat(String.valueOf(e.getMessage()));
        }
    }
}
