package io.keelmq.broker.internal.mqadmin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.groups.Member;
import io.keelmq.broker.internal.groups.Members;
import io.keelmq.broker.internal.groups.Producers;
import io.keelmq.broker.internal.network.Connection;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Routes;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.QueueTable;
import io.keelmq.protocol.internal.body.SubscriptionJson;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.store.internal.read.MessageReader;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Who is connected, and questions that are passed on to one of them. Nothing here blocks. */
public record ClientQuestions(Members members, Producers producers, MessageReader reader, String brokerName) {
    private static final int POSITION_DIGITS = 16;

    public void addTo(Routes routes) {
        routes.add(RequestCode.CONSUMERS, this::consumers)
                .add(RequestCode.PRODUCERS, this::producersOf)
                .add(RequestCode.SUBSCRIPTION_OF_GROUP, this::subscription)
                .add(RequestCode.RUNNING_INFO, this::runningInfo)
                .add(RequestCode.CONSUME_DIRECTLY, this::consumeNow)
                .add(RequestCode.OFFSETS_OF_MEMBERS, this::offsetsOfMembers);
    }

    private Map<Connection, Member> online(String group) {
        Map<Connection, Member> all = members.of(group);
        if (all.isEmpty()) {
            throw new ProtocolException(ResponseCode.CONSUMER_NOT_ONLINE, "the group has no running member");
        }
        return all;
    }

    private List<JSONObject> describe(Collection<Connection> connections) {
        return connections.stream()
                .flatMap(connection -> producers.clientAt(connection).stream()
                        .map(client -> JSONObject.of(
                                "clientAddr",
                                connection.toString(),
                                "clientId",
                                client.id(),
                                "language",
                                client.release().language(),
                                "version",
                                client.release().version())))
                .toList();
    }

    private void consumers(Request request) {
        Map<Connection, Member> all = online(request.frame().text("consumerGroup"));
        Member any = all.values().iterator().next();
        Map<String, JSONObject> subscriptions = new TreeMap<>();
        all.values()
                .forEach(member -> member.subscriptions()
                        .forEach((topic, one) -> subscriptions.put(topic, SubscriptionJson.toJson(one))));
        request.answer(Questions.json(
                JSONObject.of("connectionSet", describe(all.keySet()), "subscriptionTable", subscriptions)
                        .fluentPut("consumeFromWhere", any.startsFrom())
                        .fluentPut("consumeType", any.push() ? "CONSUME_PASSIVELY" : "CONSUME_ACTIVELY")
                        .fluentPut("messageModel", any.broadcasting() ? "BROADCASTING" : "CLUSTERING")));
    }

    private void producersOf(Request request) {
        List<Connection> connections = producers.of(request.frame().text("producerGroup"));
        if (connections.isEmpty()) {
            throw new ProtocolException(ResponseCode.SYSTEM_ERROR, "no producer of the group is connected");
        }
        request.answer(Questions.json(Map.of("connectionSet", describe(connections))));
    }

    private void subscription(Request request) {
        String group = request.frame().text("group");
        String topic = request.frame().text("topic");
        JSONObject subscription = members.of(group).values().stream()
                .map(member -> member.subscriptions().get(topic))
                .filter(Objects::nonNull)
                .findAny()
                .map(SubscriptionJson::toJson)
                .orElse(null);
        request.answer(Questions.json(JSONObject.of("group", group, "topic", topic, "subscriptionData", subscription)));
    }

    private Connection memberIn(Fields request) {
        String clientId = request.text("clientId");
        return members.of(request.text("consumerGroup")).entrySet().stream()
                .filter(member -> member.getValue().clientId().equals(clientId))
                .map(Map.Entry::getKey)
                .findAny()
                .orElseThrow(() ->
                        new ProtocolException(ResponseCode.SYSTEM_ERROR, "no member of the group has this client id"));
    }

    private static Frame forwarded(Request request) {
        Frame copy = Frame.request(request.frame().code());
        Stream.of("consumerGroup", "clientId", "jstackEnable", "msgId", "topic")
                .forEach(name -> copy.field(name, request.frame().find(name)));
        return copy;
    }

    private void runningInfo(Request request) {
        request.answerWhen(memberIn(request.frame()).call(forwarded(request)), Weight.HEAVY, answer -> answer);
    }

    private void consumeNow(Request request) {
        Connection member = memberIn(request.frame());
        String id = request.frame().text("msgId");
        if (!id.matches("[0-9A-Fa-f]{32,56}")) {
            throw new ProtocolException(ResponseCode.INVALID_PARAMETER, "msgId must be an offset id");
        }
        Frame question = forwarded(request).field("brokerName", brokerName);
        request.answerWhen(
                reader.byPosition(HexFormat.fromHexDigitsToLong(id, id.length() - POSITION_DIGITS, id.length()))
                        .thenCompose(record -> member.call(question.body(record.orElseThrow(() -> new ProtocolException(
                                ResponseCode.SYSTEM_ERROR, "no message has this offset id; it may have expired"))))),
                Weight.HEAVY,
                answer -> answer);
    }

    private void offsetsOfMembers(Request request) {
        String group = request.frame().text("group");
        String topic = request.frame().text("topic");
        String only = request.frame().text("clientAddr", "");
        Map<String, CompletableFuture<Frame>> answers = new TreeMap<>();
        online(group).forEach((connection, member) -> {
            if (only.isEmpty() || only.equals(member.clientId())) {
                answers.put(
                        member.clientId(),
                        connection.call(Frame.request(RequestCode.OFFSETS_OF_CLIENT)
                                .field("topic", topic)
                                .field("group", group)));
            }
        });
        request.answerWhen(
                CompletableFuture.allOf(answers.values().toArray(CompletableFuture<?>[]::new))
                        .exceptionally(failure -> null),
                Weight.HEAVY,
                done -> {
                    Map<String, byte[]> bodies = new TreeMap<>();
                    answers.forEach((clientId, answer) -> bodies.put(
                            clientId,
                            answer.isCompletedExceptionally()
                                    ? new byte[0]
                                    : answer.join().body()));
                    return Frame.success().body(QueueTable.mergeMemberOffsets(bodies));
                });
    }
}
