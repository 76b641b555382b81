package io.keelmq.remoting.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.core.internal.groups.ClientService;
import io.keelmq.core.internal.groups.GroupMember;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.QueueTable;
import io.keelmq.protocol.internal.body.SubscriptionJson;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.remoting.internal.connection.HandlerTable;
import io.keelmq.remoting.internal.connection.RemotingConnection;
import io.keelmq.remoting.internal.connection.Request;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Serves {@code mqadmin}'s requests about connected clients, and forwards those that only the client itself can serve. */
public record ClientHandlers(ClientService clients, String brokerName) {
    /** An offset id ends with the CommitLog offset, in this many hex digits. */
    private static final int OFFSET_DIGITS = 16;

    public void addTo(HandlerTable handlers) {
        handlers.add(RequestCode.CONSUMERS, this::consumers)
                .add(RequestCode.PRODUCERS, this::producers)
                .add(RequestCode.SUBSCRIPTION_OF_GROUP, this::subscription)
                .add(RequestCode.RUNNING_INFO, this::runningInfo)
                .add(RequestCode.CONSUME_DIRECTLY, this::consumeDirectly)
                .add(RequestCode.OFFSETS_OF_MEMBERS, this::offsetsOfMembers);
    }

    private static List<ClientService.ConnectedConsumer> requireOnline(
            List<ClientService.ConnectedConsumer> consumers) {
        if (consumers.isEmpty()) {
            throw new ProtocolException(ResponseCode.CONSUMER_NOT_ONLINE, "the group has no running member");
        }
        return consumers;
    }

    private static JSONObject jsonOf(ClientService.ConnectedClient client) {
        return JSONObject.of(
                        "clientAddr",
                        client.connection().toString(),
                        "clientId",
                        client.info().id())
                .fluentPut("language", client.info().language())
                .fluentPut("version", client.info().version());
    }

    private void consumers(Request request) {
        List<ClientService.ConnectedConsumer> all = requireOnline(
                clients.consumersOf(request.principal(), request.frame().text("consumerGroup")));
        Map<String, JSONObject> subscriptions = new TreeMap<>();
        for (ClientService.ConnectedConsumer consumer : all) {
            consumer.member()
                    .subscriptions()
                    .forEach((topic, one) -> subscriptions.put(topic, SubscriptionJson.toJson(one)));
        }
        GroupMember any = all.get(0).member();
        request.respond(JsonResponses.of(JSONObject.of(
                        "connectionSet",
                        all.stream().map(one -> jsonOf(one.client())).toList())
                .fluentPut("subscriptionTable", subscriptions)
                .fluentPut("consumeFromWhere", any.startLabel())
                .fluentPut("consumeType", any.push() ? "CONSUME_PASSIVELY" : "CONSUME_ACTIVELY")
                .fluentPut("messageModel", any.broadcasting() ? "BROADCASTING" : "CLUSTERING")));
    }

    private void producers(Request request) {
        List<ClientService.ConnectedClient> all =
                clients.producersOf(request.principal(), request.frame().text("producerGroup"));
        if (all.isEmpty()) {
            throw new ProtocolException(ResponseCode.SYSTEM_ERROR, "no producer of the group is connected");
        }
        request.respond(JsonResponses.of(
                Map.of("connectionSet", all.stream().map(ClientHandlers::jsonOf).toList())));
    }

    private void subscription(Request request) {
        String group = request.frame().text("group");
        String topic = request.frame().text("topic");
        JSONObject subscription = clients.consumersOf(request.principal(), group).stream()
                .map(consumer -> consumer.member().subscriptions().get(topic))
                .filter(Objects::nonNull)
                .findAny()
                .map(SubscriptionJson::toJson)
                .orElse(null);
        request.respond(
                JsonResponses.of(JSONObject.of("group", group, "topic", topic, "subscriptionData", subscription)));
    }

    /** Copies only these fields, so that the administrator's signature does not reach the client. */
    private static Frame forwarded(Request request) {
        Frame copy = Frame.request(request.frame().code());
        Stream.of("consumerGroup", "clientId", "jstackEnable", "msgId", "topic")
                .forEach(name -> copy.field(name, request.frame().find(name)));
        return copy;
    }

    private void runningInfo(Request request) {
        Fields fields = request.frame();
        ClientConnection consumer =
                clients.consumerToInspect(request.principal(), fields.text("consumerGroup"), fields.text("clientId"));
        request.respondWhen(
                RemotingConnection.of(consumer).call(forwarded(request)), RequestWeight.HEAVY, response -> response);
    }

    private void consumeDirectly(Request request) {
        Fields fields = request.frame();
        String id = fields.text("msgId");
        if (!id.matches("[0-9A-Fa-f]{32,56}")) {
            throw new ProtocolException(ResponseCode.INVALID_PARAMETER, "msgId must be an offset id");
        }
        long commitLogOffset = HexFormat.fromHexDigitsToLong(id, id.length() - OFFSET_DIGITS, id.length());
        Frame question = forwarded(request).field("brokerName", brokerName);
        request.respondWhen(
                clients.prepareDirectDelivery(
                                request.principal(),
                                fields.text("consumerGroup"),
                                fields.text("clientId"),
                                commitLogOffset)
                        .thenCompose(delivery ->
                                RemotingConnection.of(delivery.consumer()).call(question.body(delivery.record()))),
                RequestWeight.HEAVY,
                response -> response);
    }

    private void offsetsOfMembers(Request request) {
        String group = request.frame().text("group");
        String topic = request.frame().text("topic");
        String only = request.frame().text("clientAddr", "");
        Map<String, CompletableFuture<byte[]>> calls = new TreeMap<>();
        for (ClientService.ConnectedConsumer consumer :
                requireOnline(clients.consumersToMonitor(request.principal(), group))) {
            String clientId = consumer.member().clientId();
            if (only.isEmpty() || only.equals(clientId)) {
                calls.put(
                        clientId,
                        RemotingConnection.of(consumer.client().connection())
                                .call(Frame.request(RequestCode.OFFSETS_OF_CLIENT)
                                        .field("topic", topic)
                                        .field("group", group))
                                .handle((response, failure) -> failure == null ? response.body() : new byte[0]));
            }
        }
        request.respondWhen(
                CompletableFuture.allOf(calls.values().toArray(CompletableFuture<?>[]::new)),
                RequestWeight.HEAVY,
                done -> {
                    Map<String, byte[]> bodies = new TreeMap<>();
                    calls.forEach((clientId, call) -> bodies.put(clientId, call.join()));
                    return Frame.success().body(QueueTable.mergeMemberOffsets(bodies));
                });
    }
}
