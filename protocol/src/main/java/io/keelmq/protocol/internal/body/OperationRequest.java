package io.keelmq.protocol.internal.body;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.util.Map;

/**
 * Encodes and decodes a call to a broker's JSON API over the remoting protocol. The response body is the same JSON as
 * over HTTP.
 */
public record OperationRequest(String name, Map<String, String> parameters) {
    public Frame encode() {
        return Frame.request(RequestCode.OPERATE)
                .field("operation", name)
                .body(JsonBody.encode(Map.copyOf(parameters)));
    }
}
