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
 * Finds all queues that hold a topic's messages. A route shows only {@code readQueueNums} of them, but there may be more write
 * queues, or the topic may have been shrunk. Any thread; calls block.
 */
public record StoredQueueFinder(NameServiceClient nameService, BrokerClient brokers, OffsetClient offsets) {
    /** In the order of broker name and id. */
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

    /** It asks no broker for a queue that is in the route. */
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

    /** Empty if the broker does not know the question, as RocketMQ and KeelMQ 0.1.0 do not. */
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

    /** Such a broker refuses to serve them, which is better than leaving them out in silence. */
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
