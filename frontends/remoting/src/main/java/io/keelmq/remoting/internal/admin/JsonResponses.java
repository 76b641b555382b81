package io.keelmq.remoting.internal.admin;

import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.frame.Frame;
import java.util.Map;

/** Builds a successful response whose body is a JSON object. */
final class JsonResponses {
    private JsonResponses() {}

    static Frame of(Map<String, Object> body) {
        return Frame.success().body(JsonBody.encode(body));
    }
}
