package io.keelmq.client.internal.send;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.ErrorResponseException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.NameServiceClient;
import io.keelmq.client.internal.route.Route;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.BatchBody;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.SendPositions;
import io.keelmq.protocol.internal.request.SendRequest;
import io.keelmq.protocol.internal.request.SendResponse;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Sends a message or a batch to a given queue, and decodes the acknowledgement. It never retries. Thread-safe. */
public final class SendClient {
    /** How many queues a topic gets when a send creates it. RocketMQ's client uses the same number. */
    public static final int NEW_TOPIC_QUEUES = 4;

    /** The group of producers without transactions, for which the group has no effect. */
    public static final String PRODUCER_GROUP = "keelmq-client";

    private final NameServiceClient nameService;
    private final BrokerClient brokers;

    public SendClient(NameServiceClient nameService, BrokerClient brokers) {
        this.nameService = nameService;
        this.brokers = brokers;
    }

    /**
     * Returns the queues that accept sends, or would if the first send created the topic. There is at least one.
     * Blocks.
     */
    public List<TopicQueue> queuesOf(String topic) throws IOException {
        return Futures.await(queuesIn(topic, nameService.route(topic)));
    }

    /** Works like {@link #queuesOf}, for a route that was just looked up. */
    public CompletableFuture<List<TopicQueue>> queuesIn(String topic, Optional<Route> route) {
        if (route.isEmpty()) {
            return nameService.routeAsync(SendRequest.TEMPLATE_TOPIC).thenCompose(found -> queuesOfNew(topic, found));
        }
        return route.get().writable().isEmpty()
                ? CompletableFuture.failedFuture(new ClientException(
                        "topic " + topic + " is not writable: it is read-only, or its brokers have no master"))
                : CompletableFuture.completedFuture(route.get().writable());
    }

    private CompletableFuture<List<TopicQueue>> queuesOfNew(String topic, Optional<Route> template) {
        List<TopicQueue> queues = template.stream()
                .flatMap(route -> route.writable().stream())
                .filter(queue -> queue.id() < NEW_TOPIC_QUEUES)
                .map(queue -> new TopicQueue(queue.broker(), topic, queue.id()))
                .toList();
        if (!queues.isEmpty()) {
            return CompletableFuture.completedFuture(queues);
        }
        return Futures.then(
                nameService.brokersAsync(),
                all -> { // if no broker is registered, that lookup fails with the real cause
                    throw new ClientException("topic " + topic + " does not exist and auto-creation is off on "
                            + all.get(0).name() + "; create the topic first");
                });
    }

    public CompletableFuture<SendReceipt> send(TopicQueue queue, EncodedMessage message) {
        return send(queue, List.of(message), PRODUCER_GROUP).thenApply(receipts -> receipts.get(0));
    }

    /** Sends several messages as one batch, which has the first message's system flags and born time. */
    public CompletableFuture<List<SendReceipt>> send(TopicQueue queue, List<EncodedMessage> messages, String group) {
        int code = messages.size() == 1 ? RequestCode.SEND : RequestCode.SEND_BATCH;
        return brokers.call(
                queue.broker(), frame(code, queue, messages, group), response -> receipts(queue, messages, response));
    }

    /** Succeeds, without receipts, once the messages are written to the socket. */
    public CompletableFuture<List<SendReceipt>> sendOneWay(
            TopicQueue queue, List<EncodedMessage> messages, String group) {
        int code = messages.size() == 1 ? RequestCode.SEND : RequestCode.SEND_BATCH;
        return brokers.call(queue.broker(), frame(code, queue, messages, group).oneWay(), written -> List.of());
    }

    public CompletableFuture<Frame> reply(TopicQueue queue, EncodedMessage reply, String group) {
        return brokers.call(
                queue.broker(),
                frame(RequestCode.SEND_REPLY, queue, List.of(reply), group),
                response -> BrokerClient.requireSuccess("reply", response));
    }

    private static Frame frame(int code, TopicQueue queue, List<EncodedMessage> messages, String group) {
        EncodedMessage first = messages.get(0);
        boolean batch = messages.size() > 1;
        ByteBuffer body = ByteBuffer.allocate(
                batch
                        ? messages.stream().mapToInt(EncodedMessage::bytes).sum()
                        : first.body().remaining());
        if (batch) {
            for (EncodedMessage message : messages) {
                BatchBody.write(body, message.flag(), message.body(), message.properties());
            }
        } else {
            body.put(first.body().duplicate());
        }
        return new SendRequest(
                        group,
                        queue.topic(),
                        NEW_TOPIC_QUEUES,
                        queue.id(),
                        first.sysFlag(),
                        first.bornTimeMillis(),
                        batch ? 0 : first.flag(),
                        batch
                                ? ""
                                : UTF_8.decode(first.properties().duplicate()).toString(),
                        0,
                        batch)
                .encode(code, body.array());
    }

    private static List<SendReceipt> receipts(TopicQueue queue, List<EncodedMessage> messages, Frame response)
            throws ErrorResponseException {
        boolean confirmed =
                switch (response.code()) {
                    case ResponseCode.SUCCESS -> true;
                    case ResponseCode.FLUSH_TIMEOUT, ResponseCode.REPLICA_NOT_AVAILABLE, ResponseCode.REPLICA_TIMEOUT ->
                        false;
                    default -> throw new ErrorResponseException("send to " + queue.topic(), response);
                };
        SendResponse stored = SendResponse.decode(response);
        String[] offsetIds = stored.offsetIds().split(",", -1);
        if (offsetIds.length != messages.size()) {
            throw ProtocolException.invalidFormat(
                    "it names " + offsetIds.length + " of " + messages.size() + " messages");
        }
        List<SendPositions.Position> places = SendPositions.decode(response, messages.size());
        List<SendReceipt> receipts = new ArrayList<>(offsetIds.length);
        for (int i = 0; i < offsetIds.length; i++) {
            receipts.add(new SendReceipt(
                    messages.get(i).id(),
                    offsetIds[i],
                    new TopicQueue(queue.broker(), queue.topic(), places.get(i).queueId()),
                    places.get(i).offset(),
                    confirmed,
                    confirmed && stored.flushed(),
                    Optional.ofNullable(response.find("recallHandle"))));
        }
        return receipts;
    }
}
