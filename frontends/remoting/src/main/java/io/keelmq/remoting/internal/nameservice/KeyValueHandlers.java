package io.keelmq.remoting.internal.nameservice;

import io.keelmq.common.internal.model.KeyQueues;
import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.core.internal.metadata.KeyValueService;
import io.keelmq.core.internal.topics.LocalRoutes;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.remoting.internal.connection.HandlerTable;
import io.keelmq.remoting.internal.connection.Request;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Serves the name service's table of values, which {@code mqadmin updateTopic -o true} fills. The table is in the log, so
 * a follower forwards a change to its leader: tools send it to every name server, and fail if one refuses.
 *
 * @param leaderTls how a follower connects to its leader, or null for a plain connection
 */
public record KeyValueHandlers(
        KeyValueService values, LeaderDirectory leader, NameServerConfig.@Nullable Trust leaderTls) {
    public void addTo(HandlerTable handlers) {
        handlers.add(RequestCode.PUT_KV_CONFIG, leader.whenUpToDate(this::put))
                .add(RequestCode.GET_KV_CONFIG, leader.whenUpToDate(this::get))
                .add(RequestCode.DELETE_KV_CONFIG, leader.whenUpToDate(request -> store(request, "")));
    }

    private void get(Request request) {
        Fields fields = request.frame();
        request.respond(values.get(request.principal(), fields.text("namespace"), fields.text("key"))
                .map(value -> Frame.success().field("value", value))
                .orElseGet(() -> Frame.response(ResponseCode.NOT_FOUND).remark("there is no such key")));
    }

    private void put(Request request) {
        String value = request.frame().text("value").strip();
        // With any other form, every send of RocketMQ's producers to that topic would fail.
        if (request.frame().text("namespace").equals(LocalRoutes.ORDERED_TOPICS)
                && !value.isEmpty()
                && (value.contains("/") || KeyQueues.parse(value).isEmpty())) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER,
                    "the queues of an ordered topic must be like broker-a:4;broker-b:4");
        }
        store(request, value);
    }

    private void store(Request request, String value) {
        Endpoint other = leader.otherLeader(request);
        Frame signed = request.frame().toFrame();
        request.respondAfterChange(values.put(
                request.principal(),
                signed.text("namespace"),
                signed.text("key"),
                value,
                other == null ? null : () -> forward(signed, other)));
    }

    /** The request keeps its sender's signature, so the leader checks the same user. */
    private void forward(Frame request, Endpoint address) throws IOException {
        try (NameServerConnection connection = new NameServerConnection()) {
            connection.connect(address, new NameServerConfig(List.of(), null, leaderTls));
            connection.call(request);
        } catch (IOException e) {
            throw new IOException("the leader at " + address + " has not stored the change: " + e.getMessage(), e);
        }
    }
}
