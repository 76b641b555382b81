package io.keelmq.client.internal.admin;

import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.NameServiceClient;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.request.KeyQueryRequest;
import io.keelmq.protocol.internal.request.ViewMessageRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;

/** Asks all brokers of a topic for messages by key, id or offset id, for the SDK's admin client. Thread-safe; calls block. */
public record MessageLookup(NameServiceClient nameService, BrokerClient brokers) {
    public static final int MAX_RESULTS = 64;

    public List<StoredMessage> byKey(String topic, String key, long sinceMillis, long untilMillis) throws IOException {
        return query(
                new KeyQueryRequest(topic, KeyQueryRequest.Kind.KEY, key, sinceMillis, untilMillis, MAX_RESULTS),
                message -> message.keys().contains(key));
    }

    /** Returns every stored copy, oldest first. */
    public List<StoredMessage> byId(String topic, String id) throws IOException {
        return query(
                new KeyQueryRequest(topic, KeyQueryRequest.Kind.UNIQUE_KEY, id, 0, Long.MAX_VALUE, MAX_RESULTS),
                message -> message.id().equals(id));
    }

    /** Returns nothing if the text is not the offset id of a message in this topic. */
    public List<StoredMessage> byOffsetId(String topic, String id) throws IOException {
        if (!id.matches("([0-9A-Fa-f]{16}|[0-9A-Fa-f]{40})[0-7][0-9A-Fa-f]{15}")) {
            return List.of();
        }
        ViewMessageRequest view =
                new ViewMessageRequest(topic, HexFormat.fromHexDigitsToLong(id, id.length() - 16, id.length()));
        List<StoredMessage> found = new ArrayList<>();
        for (BrokerEndpoint broker : nameService.requireRoute(topic).brokers()) {
            found.addAll(Futures.await(brokers.call(
                    broker,
                    view.encode(),
                    response -> response.code() == ResponseCode.SUCCESS
                            ? StoredMessage.decode(broker, response.body(), brokers.maxInflatedBytes())
                            : List.<StoredMessage>of())));
        }
        found.removeIf(message -> !message.offsetId().equalsIgnoreCase(id)
                || !message.source().topic().equals(topic));
        return found;
    }

    /** RocketMQ compares only hashes, so the key is compared again here. */
    private List<StoredMessage> query(KeyQueryRequest query, Predicate<StoredMessage> matches) throws IOException {
        String topic = query.topic();
        List<StoredMessage> found = new ArrayList<>();
        for (BrokerEndpoint broker : nameService.requireRoute(topic).brokers()) {
            found.addAll(Futures.await(brokers.call(
                    broker,
                    query.encode(),
                    response -> response.code() == ResponseCode.NOT_FOUND
                            ? List.<StoredMessage>of()
                            : StoredMessage.decode(
                                    broker,
                                    BrokerClient.requireSuccess("search " + topic, response)
                                            .body(),
                                    brokers.maxInflatedBytes()))));
        }
        return found.stream()
                .filter(matches)
                .sorted(Comparator.comparing(StoredMessage::storeTime).thenComparingLong(StoredMessage::position))
                .toList();
    }
}
