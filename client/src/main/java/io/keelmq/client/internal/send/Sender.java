package io.keelmq.client.internal.send;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.RefusedException;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.Brokers;
import io.keelmq.client.internal.route.NameService;
import io.keelmq.client.internal.route.Route;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.SendRequest;
import io.keelmq.protocol.internal.request.SendResponse;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Sends single messages to a chosen queue, once: whether to try again is for the caller to say. Any thread. */
public final class Sender {
    /** How many queues a topic gets when a send creates it, as with RocketMQ's client. */
    public static final int NEW_TOPIC_QUEUES = 4;

    private static final String PRODUCER_GROUP = "keelmq-client";
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private final NameService nameService;
    private final Brokers brokers;
    /** RocketMQ's tools read any id as an offset id and dial the address in it, so ours start with loopback. */
    private final String idPrefix = "7F000001" + HEX.toHexDigits(new SecureRandom().nextLong());

    private final AtomicInteger idCounter = new AtomicInteger();

    public Sender(NameService nameService, Brokers brokers) {
        this.nameService = nameService;
        this.brokers = brokers;
    }

    /** The queues that take sends, or would if the first send creates the topic; at least one. Blocks. */
    public List<TopicQueue> queuesOf(String topic) throws IOException {
        Optional<Route> route = nameService.route(topic);
        if (route.isEmpty()) {
            return queuesOfNew(topic);
        }
        if (route.get().writable().isEmpty()) {
            throw new ClientException(
                    "topic " + topic + " is not writable: it is read-only, or its brokers have no master");
        }
        return route.get().writable();
    }

    private List<TopicQueue> queuesOfNew(String topic) throws IOException {
        List<TopicQueue> queues = nameService.route(SendRequest.TEMPLATE_TOPIC).stream()
                .flatMap(template -> template.writable().stream())
                .filter(queue -> queue.id() < NEW_TOPIC_QUEUES)
                .map(queue -> new TopicQueue(queue.broker(), topic, queue.id()))
                .toList();
        if (queues.isEmpty()) {
            BrokerEndpoint broker = nameService.brokers().get(0); // fails with the true cause if there is none
            throw new ClientException("topic " + topic + " does not exist and auto-creation is off on " + broker.name()
                    + "; create the topic first");
        }
        return queues;
    }

    /**
     * The properties hold the tag and keys too. Throws {@link IllegalArgumentException} if they cannot be encoded. The
     * body is not copied.
     */
    public CompletableFuture<SendReceipt> send(TopicQueue queue, Map<String, String> properties, byte[] body) {
        Map<String, String> all = new LinkedHashMap<>(properties);
        String id = all.computeIfAbsent(
                PropertyName.UNIQ_KEY.text(), name -> idPrefix + HEX.toHexDigits(idCounter.getAndIncrement()));
        all.putIfAbsent("WAIT", "true");
        var request = new SendRequest(
                PRODUCER_GROUP,
                queue.topic(),
                NEW_TOPIC_QUEUES,
                queue.id(),
                0,
                System.currentTimeMillis(),
                0,
                PropertyBuffer.encode(all),
                0,
                false);
        return brokers.ask(queue.broker(), request.encode(body), answer -> receipt(queue, id, answer));
    }

    private static SendReceipt receipt(TopicQueue queue, String id, Frame answer) throws RefusedException {
        boolean confirmed =
                switch (answer.code()) {
                    case ResponseCode.SUCCESS -> true;
                    case ResponseCode.FLUSH_TIMEOUT, ResponseCode.REPLICA_NOT_AVAILABLE, ResponseCode.REPLICA_TIMEOUT ->
                        false;
                    default -> throw new RefusedException("send to " + queue.topic(), answer);
                };
        SendResponse stored = SendResponse.decode(answer);
        return new SendReceipt(id, stored.offsetIds(), queue, stored.queueOffset(), confirmed);
    }
}
