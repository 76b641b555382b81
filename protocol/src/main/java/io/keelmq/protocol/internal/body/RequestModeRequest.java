package io.keelmq.protocol.internal.body;

import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import java.util.List;

/** Decodes a request that sets whether a consumer group pops or pulls a topic. */
public record RequestModeRequest(String group, String topic, boolean pop, int popShareQueueNum) {
    public static RequestModeRequest decode(byte[] body) {
        return JsonBody.decode(body, json -> {
            String mode = JsonFields.text(json, "mode", "").isEmpty()
                    ? "PULL"
                    : JsonFields.constant(json, "mode", List.of("PULL", "POP"))
                            .orElseThrow(() ->
                                    new ProtocolException(ResponseCode.INVALID_PARAMETER, "mode must be POP or PULL"));
            return new RequestModeRequest(
                    JsonFields.text(json, "consumerGroup"),
                    JsonFields.text(json, "topic"),
                    mode.equals("POP"),
                    JsonFields.int32(json, "popShareQueueNum", 0));
        });
    }
}
