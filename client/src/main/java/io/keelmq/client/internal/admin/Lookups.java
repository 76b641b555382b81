package io.keelmq.client.internal.admin;

import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.Brokers;
import io.keelmq.client.internal.route.NameService;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.KeyQueryRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Finds stored messages. Any thread; calls block. */
public record Lookups(NameService nameService, Brokers brokers) {
    private static final int MAX_RESULTS = 64;

    /** Oldest first. */
    public List<StoredMessage> byKey(String topic, String key) throws IOException {
        return query(
                topic, KeyQueryRequest.Kind.KEY, key, message -> message.keys().contains(key));
    }

    /** Oldest first. */
    public List<StoredMessage> byId(String topic, String id) throws IOException {
        return query(
                topic,
                KeyQueryRequest.Kind.UNIQUE_KEY,
                id,
                message -> message.id().equals(id));
    }

    /** RocketMQ compares only hashes, so the key is compared again here. */
    private List<StoredMessage> query(
            String topic, KeyQueryRequest.Kind kind, String key, Predicate<StoredMessage> meant) throws IOException {
        List<StoredMessage> found = new ArrayList<>();
        for (BrokerEndpoint broker : nameService.requireRoute(topic).brokers()) {
            Frame request = new KeyQueryRequest(topic, kind, key, 0, Long.MAX_VALUE, MAX_RESULTS).encode();
            found.addAll(Futures.await(brokers.ask(
                    broker,
                    request,
                    answer -> answer.code() == ResponseCode.NOT_FOUND
                            ? List.<StoredMessage>of()
                            : StoredMessage.decode(
                                    broker,
                                    Brokers.succeeded("search " + topic, answer).body()))));
        }
        return found.stream()
                .filter(meant)
                .sorted(Comparator.comparing(StoredMessage::storeTime).thenComparingLong(StoredMessage::position))
                .toList();
    }
}
