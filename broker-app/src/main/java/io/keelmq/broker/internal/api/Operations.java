package io.keelmq.broker.internal.api;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.inspect.Desk;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.OperationRequest;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The table of operations. They run on the desk. */
public final class Operations {
    public interface Operation {
        JSONObject run(Parameters parameters) throws IOException;
    }

    private record Entry(Operation operation, boolean changes) {}

    private final Desk desk;
    private final Map<String, Entry> entries = new HashMap<>();

    public Operations(Desk desk) {
        this.desk = desk;
    }

    public Operations read(String name, Operation operation) {
        entries.put(name, new Entry(operation, false));
        return this;
    }

    public Operations change(String name, Operation operation) {
        entries.put(name, new Entry(operation, true));
        return this;
    }

    public boolean changes(String name) {
        return find(name).changes();
    }

    private Entry find(String name) {
        Entry entry = entries.get(name);
        if (entry == null) {
            throw new ProtocolException(ResponseCode.NOT_FOUND, "there is no such operation");
        }
        return entry;
    }

    public CompletableFuture<byte[]> call(OperationRequest request) {
        Operation operation = find(request.name()).operation();
        return desk.submit(() -> JsonBody.encode(operation.run(new Parameters(request.parameters()))));
    }

    public void serve(Request request) {
        request.answerWhen(
                call(OperationRequest.decode(request.frame(), request.jsonBody())),
                Weight.HEAVY,
                json -> Frame.success().body(json));
    }
}
