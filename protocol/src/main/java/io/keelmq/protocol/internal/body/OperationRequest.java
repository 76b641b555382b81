package io.keelmq.protocol.internal.body;

import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Encodes and decodes a call to a broker's JSON API over the remoting protocol. The response body is the same JSON as
 * over HTTP.
 */
public record OperationRequest(String name, Map<String, String> parameters) {
    public static OperationRequest decode(Fields fields, byte[] body) {
        return new OperationRequest(fields.text("operation"), decodeParameters(body));
    }

    /** Decodes a JSON object of strings, numbers and booleans. */
    public static Map<String, String> decodeParameters(byte[] body) {
        return JsonBody.decode(body, json -> {
            Map<String, String> parameters = new LinkedHashMap<>();
            json.forEach((name, value) -> {
                if (value instanceof Map || value instanceof List) {
                    throw ProtocolException.invalidFormat(
                            "each value in the body must be a text, a number or a boolean");
                }
                if (value != null) {
                    parameters.put(name, value.toString());
                }
            });
            return parameters;
        });
    }

    public Frame encode() {
        return Frame.request(RequestCode.OPERATE)
                .field("operation", name)
                .body(JsonBody.encode(Map.copyOf(parameters)));
    }
}
