package io.keelmq.client.internal.admin;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.pull.OffsetClient;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.NameServiceClient;
import io.keelmq.client.internal.route.QueueKey;
import io.keelmq.client.internal.route.Route;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.body.OperationRequest;
import io.keelmq.protocol.internal.frame.Frame;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Finds all queues that hold a topic's messages. A route lists only {@code readQueueNums} of them, but there may be
 * more write queues, or the queue count may have been reduced. Thread-safe; calls block.
 */
public record StoredQueueFinder(NameServiceClient nameService, BrokerClient brokers, OffsetClient offsets) {
    /** Returns the queues ordered by broker name and queue id. */
    public List<TopicQueue> of(String topic) throws IOException {
        return of(topic, nameService.requireRoute(topic));
    }

    public List<TopicQueue> of(String topic, Route route) throws IOException {
        List<TopicQueue> queues = new ArrayList<>();
        for (BrokerEndpoint broker : route.brokers()) {
            route.readable().stream()
                    .filter(queue -> queue.broker().equals(broker))
                    .forEach(queues::add);
            Optional<List<TopicQueue>> reported = askForUnlisted(broker, topic);
            queues.addAll(reported.isPresent() ? reported.get() : writeOnlyWithMessages(broker, route));
        }
        return queues;
    }

    /** Finds one queue. It asks the brokers only if the route does not list the queue. */
    public TopicQueue locate(QueueKey id) throws IOException {
        Route route = nameService.requireRoute(id.topic());
        Predicate<TopicQueue> matches = queue -> queue.key().equals(id);
        List<TopicQueue> queues =
                route.readable().stream().anyMatch(matches) ? route.readable() : of(id.topic(), route);
        return queues.stream()
                .filter(matches)
                .findAny()
                .orElseThrow(() -> new ClientException("there is no readable " + id));
    }

    /** Returns empty if the broker does not have this operation, as with RocketMQ. */
    private Optional<List<TopicQueue>> askForUnlisted(BrokerEndpoint broker, String topic) throws IOException {
        Frame request = new OperationRequest("topic/unlisted-queues", Map.of("name", topic)).encode();
        return Futures.await(brokers.call(broker, request, response -> {
            if (response.code() == ResponseCode.NOT_SUPPORTED || response.code() == ResponseCode.NOT_FOUND) {
                return Optional.<List<TopicQueue>>empty();
            }
            List<Integer> ids = JsonBody.decode(
                    BrokerClient.requireSuccess("list the queues of " + topic, response)
                            .body(),
                    json -> json.getList("queues", Integer.class));
            return Optional.of(
                    ids.stream().map(id -> new TopicQueue(broker, topic, id)).toList());
        }));
    }

    /**
     * Returns the write-only queues that hold messages. RocketMQ rejects reads from them, but an error is better than
     * silently missing messages.
     */
    private List<TopicQueue> writeOnlyWithMessages(BrokerEndpoint broker, Route route) throws IOException {
        Set<TopicQueue> readable = Set.copyOf(route.readable());
        List<TopicQueue> found = new ArrayList<>();
        for (TopicQueue queue : route.writable()) {
            if (queue.broker().equals(broker)
                    && !readable.contains(queue)
                    && Futures.await(offsets.end(queue)) > Futures.await(offsets.start(queue))) {
                found.add(queue);
            }
        }
        return found;
    }
}
