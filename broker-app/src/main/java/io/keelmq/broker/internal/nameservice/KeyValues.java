package io.keelmq.broker.internal.nameservice;

import io.keelmq.broker.internal.network.Request;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The name server's table of values, which tools fill when they create an ordered topic. Nothing acts on it, or stores it. */
public final class KeyValues {
    private static final int MAX_ENTRIES = 10_000;
    private static final int MAX_LENGTH = 512;

    private final Map<List<String>, String> values = new HashMap<>();

    private static List<String> keyIn(Request request) {
        return List.of(request.frame().text("namespace"), request.frame().text("key"));
    }

    public synchronized void put(Request request) {
        List<String> key = keyIn(request);
        String value = request.frame().text("value");
        if (String.join("", key).length() + value.length() > MAX_LENGTH
                || (values.size() == MAX_ENTRIES && !values.containsKey(key))) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER,
                    "the table takes " + MAX_ENTRIES + " entries of up to " + MAX_LENGTH + " characters");
        }
        values.put(key, value);
        request.answer(Frame.success());
    }

    public synchronized void get(Request request) {
        String value = values.get(keyIn(request));
        request.answer(
                value == null
                        ? Frame.response(ResponseCode.NOT_FOUND).remark("there is no such key")
                        : Frame.success().field("value", value));
    }

    public synchronized void delete(Request request) {
        values.remove(keyIn(request));
        request.answer(Frame.success());
    }
}
