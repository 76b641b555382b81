package io.keelmq.broker.internal.api;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.inspect.Desk;
import io.keelmq.broker.internal.network.Caller;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.body.OperationRequest;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.replication.internal.ReplicaSet;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The table of operations. They run on the desk. */
public final class Operations {
    public interface Operation {
        JSONObject run(Parameters parameters) throws IOException;
    }

    private record Entry(Need need, Operation operation, boolean changes, boolean needsLeader) {}

    private final Desk desk;
    private final @Nullable ReplicaSet group;
    private final Map<String, Entry> entries = new HashMap<>();

    public Operations(Desk desk, @Nullable ReplicaSet group) {
        this.group = group;
        this.desk = desk;
    }

    Operations read(String name, Need need, Operation operation) {
        entries.put(name, new Entry(need, operation, false, false));
        return this;
    }

    Operations change(String name, Need need, Operation operation) {
        entries.put(name, new Entry(need, operation, true, true));
        return this;
    }

    /** A change of this node alone, which a follower serves too. */
    Operations changeNode(String name, Need need, Operation operation) {
        entries.put(name, new Entry(need, operation, true, false));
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

    public CompletableFuture<byte[]> call(Caller caller, OperationRequest request) {
        Entry entry = find(request.name());
        Parameters parameters = new Parameters(request.name(), caller, request.parameters());
        entry.need().check(parameters);
        if (entry.needsLeader() && group != null && !group.isLeader()) {
            throw new ProtocolException(ResponseCode.SERVICE_NOT_AVAILABLE, group.unavailableReason());
        }
        return desk.submit(() -> JsonBody.encode(entry.operation().run(parameters)));
    }

    public void serve(Request request) {
        request.answerWhen(
                call(request.caller(), OperationRequest.decode(request.frame(), request.jsonBody())),
                Weight.HEAVY,
                json -> Frame.success().body(json));
    }
}
