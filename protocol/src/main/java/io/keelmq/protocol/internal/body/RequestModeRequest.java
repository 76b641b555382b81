package io.keelmq.protocol.internal.body;

import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import java.util.Locale;

/** Sets whether a group pops or pulls a topic. */
public record RequestModeRequest(String group, String topic, boolean pop, int sharedMembers) {
    public static RequestModeRequest decode(byte[] body) {
        return JsonBody.decode(body, json -> {
            String mode = JsonBody.text(json, "mode", "PULL").toUpperCase(Locale.ROOT);
            if (!mode.equals("POP") && !mode.equals("PULL")) {
                throw new ProtocolException(ResponseCode.INVALID_PARAMETER, "mode must be POP or PULL");
            }
            return new RequestModeRequest(
                    JsonBody.text(json, "consumerGroup"),
                    JsonBody.text(json, "topic"),
                    mode.equals("POP"),
                    json.get("popShareQueueNum") == null ? 0 : JsonBody.int32(json, "popShareQueueNum"));
        });
    }
}
