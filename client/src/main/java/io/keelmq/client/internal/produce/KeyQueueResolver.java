package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.Route;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.client.internal.send.SendClient;
import io.keelmq.common.internal.model.KeyQueues;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.request.KeyQueuesRequest;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the layout of queues over which a topic's ordering keys are hashed. KeelMQ's brokers store the layout when the
 * first key is sent, so it stays the same for all producers when the route changes. With only RocketMQ brokers it
 * follows the route. Network thread only; one lookup at a time.
 */
final class KeyQueueResolver {
    private final String topic;
    private final BrokerClient brokers;

    /** The layout that the last lookup found. */
    private @Nullable KeyQueues known;

    /**
     * Holds one broker's response. {@code stored} and {@code failure} are both empty if the broker has no layout or is
     * not KeelMQ.
     */
    private record Response(
            BrokerEndpoint broker, boolean supported, Optional<KeyQueues> stored, Optional<ClientException> failure) {
        boolean needsLayout() {
            return supported && stored.isEmpty() && failure.isEmpty();
        }
    }

    KeyQueueResolver(String topic, BrokerClient brokers) {
        this.topic = topic;
        this.brokers = brokers;
    }

    /** Returns one slot per hash value. {@code writable} lists the queues that accept sends, and must not be empty. */
    CompletableFuture<List<KeySlot>> find(Optional<Route> route, List<TopicQueue> writable) {
        List<BrokerEndpoint> holders = route.map(Route::brokers)
                .filter(all -> !all.isEmpty())
                .orElseGet(() ->
                        writable.stream().map(TopicQueue::broker).distinct().toList());
        return all(holders.stream().map(broker -> query(broker, null)).toList())
                .thenCompose(responses ->
                        chooseLayout(responses, route, writable).thenCompose(keys -> distribute(keys, responses)));
    }

    /**
     * Returns the layout that a broker has stored, or proposes a new one. All producers propose to the same broker, so
     * one proposal wins.
     */
    private CompletableFuture<KeyQueues> chooseLayout(
            List<Response> responses, Optional<Route> route, List<TopicQueue> writable) {
        Optional<KeyQueues> stored = responses.stream()
                .flatMap(response -> response.stored().stream())
                .findFirst();
        if (stored.isPresent()) {
            return CompletableFuture.completedFuture(stored.get());
        }
        KeyQueues fresh = route.flatMap(Route::orderTopicConf).orElseGet(() -> allOf(writable));
        if (responses.stream().anyMatch(response -> !response.supported())
                && responses.stream().noneMatch(Response::needsLayout)) {
            return CompletableFuture.completedFuture(fresh);
        }
        Optional<ClientException> failure = responses.stream()
                .flatMap(response -> response.failure().stream())
                .findFirst();
        if (failure.isPresent()) { // the failed broker may have a layout
            return CompletableFuture.failedFuture(failure.get());
        }
        // If the topic was recreated meanwhile, this producer may already have sent to it with the old layout.
        KeyQueues proposal = known != null && fitsInto(known, allOf(writable)) ? known : fresh;
        BrokerEndpoint first = responses.stream()
                .filter(Response::needsLayout)
                .findFirst()
                .orElseThrow()
                .broker();
        return query(first, proposal)
                .thenCompose(response -> response.failure()
                        .map(CompletableFuture::<KeyQueues>failedFuture)
                        .orElseGet(() -> CompletableFuture.completedFuture(
                                response.stored().orElse(proposal))));
    }

    private static KeyQueues allOf(List<TopicQueue> queues) {
        Map<String, Integer> counts = new TreeMap<>();
        queues.forEach(queue -> counts.merge(queue.broker().name(), 1, Integer::sum));
        return new KeyQueues(counts.entrySet().stream()
                .map(count -> new KeyQueues.BrokerQueues(count.getKey(), List.of(count.getValue())))
                .toList());
    }

    private static boolean fitsInto(KeyQueues keys, KeyQueues available) {
        return keys.brokers().stream()
                .allMatch(share -> available
                                .forBroker(share.broker())
                                .map(KeyQueues.BrokerQueues::queues)
                                .orElse(0)
                        >= share.queues());
    }

    /** Stores the layout on the brokers that lack it. */
    private CompletableFuture<List<KeySlot>> distribute(KeyQueues keys, List<Response> responses) {
        known = keys;
        return all(responses.stream()
                        .map(response -> response.needsLayout()
                                ? query(response.broker(), keys)
                                : CompletableFuture.completedFuture(response))
                        .toList())
                .thenApply(latest -> keys.brokers().stream()
                        .flatMap(share -> slotsOf(share, latest))
                        .toList());
    }

    /**
     * Uses each broker's own copy of the layout, because only that broker knows whether its queue count was reduced.
     */
    private Stream<KeySlot> slotsOf(KeyQueues.BrokerQueues share, List<Response> responses) {
        Response response = responses.stream()
                .filter(each -> each.broker().name().equals(share.broker())
                        && each.failure().isEmpty())
                .findAny()
                .orElse(null);
        if (response == null) {
            return Collections.nCopies(share.slots(), new KeySlot(share.broker(), null)).stream();
        }
        KeyQueues.BrokerQueues current = response.stored()
                .flatMap(keys -> keys.forBroker(share.broker()))
                .orElse(share);
        return IntStream.range(0, share.slots())
                .mapToObj(slot ->
                        new KeySlot(share.broker(), new TopicQueue(response.broker(), topic, current.queueOf(slot))));
    }

    /** Never completes exceptionally. */
    private CompletableFuture<Response> query(BrokerEndpoint broker, @Nullable KeyQueues proposal) {
        return brokers.call(
                        broker,
                        new KeyQueuesRequest(topic, proposal, SendClient.NEW_TOPIC_QUEUES).encode(),
                        frame -> frame.code() == ResponseCode.NOT_SUPPORTED
                                ? new Response(broker, false, Optional.empty(), Optional.empty())
                                : new Response(
                                        broker,
                                        true,
                                        KeyQueuesRequest.decodeQueues(
                                                BrokerClient.requireSuccess("send to " + topic, frame)),
                                        Optional.empty()))
                .exceptionally(
                        failure -> new Response(broker, true, Optional.empty(), Optional.of(Futures.causeOf(failure))));
    }

    private static CompletableFuture<List<Response>> all(List<CompletableFuture<Response>> requests) {
        return CompletableFuture.allOf(requests.toArray(CompletableFuture<?>[]::new))
                .thenApply(
                        done -> requests.stream().map(CompletableFuture::join).toList());
    }
}
