package io.keelmq.client.internal.route;

import io.keelmq.client.internal.connection.Address;
import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Connections;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.NoAnswerException;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.body.ClusterInfo;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.TopicRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Asks one name server until it fails, then the next. Nothing is cached. Any thread; calls block. */
public final class NameService {
    private static final int PERM_READ = 4;
    private static final int PERM_WRITE = 2;

    private final Connections connections;
    private final List<Address> servers;
    private final Duration timeout;
    private volatile int preferred;

    public NameService(Connections connections, List<Address> servers, Duration timeout) {
        this.connections = connections;
        this.servers = List.copyOf(servers);
        this.timeout = timeout;
    }

    /** Empty if no registered broker has the topic. */
    public Optional<Route> route(String topic) throws IOException {
        Frame answer = ask(() -> new TopicRequest(topic).encode(RequestCode.ROUTE));
        if (answer.code() == ResponseCode.NO_SUCH_TOPIC) {
            return Optional.empty();
        }
        TopicRoute route = decode(Brokers.succeeded("look up topic " + topic, answer), TopicRoute::decode);
        List<TopicQueue> readable = new ArrayList<>();
        List<TopicQueue> writable = new ArrayList<>();
        for (BrokerEndpoint broker : masters(route.brokers())) {
            for (TopicRoute.Queues queues : route.queues()) {
                if (queues.brokerName().equals(broker.name())) {
                    readable.addAll(TopicQueue.range(
                            broker, topic, (queues.perm() & PERM_READ) == 0 ? 0 : queues.readQueues()));
                    writable.addAll(TopicQueue.range(
                            broker, topic, (queues.perm() & PERM_WRITE) == 0 ? 0 : queues.writeQueues()));
                }
            }
        }
        return Optional.of(new Route(List.copyOf(readable), List.copyOf(writable)));
    }

    /** The masters in name order; at least one. */
    public List<BrokerEndpoint> brokers() throws IOException {
        Frame answer = Brokers.succeeded("list the brokers", ask(() -> Frame.request(RequestCode.CLUSTER_INFO)));
        List<BrokerEndpoint> brokers =
                masters(decode(answer, ClusterInfo::decode).brokers());
        if (brokers.isEmpty()) {
            throw new ClientException("no broker is registered with the name service at " + servers.get(preferred)
                    + "; start one, or check its namesrvAddr");
        }
        return brokers;
    }

    /** Name servers do not talk to each other, so each is told, even if one before it fails. */
    public void deleteRoute(String topic) throws IOException {
        List<String> failures = new ArrayList<>();
        for (Address server : servers) {
            try {
                Frame request = new TopicRequest(topic).encode(RequestCode.DELETE_ROUTE);
                Brokers.succeeded("delete it", Futures.await(connections.call(server, request, timeout)));
            } catch (ClientException e) {
                failures.add(server + " (" + e.getMessage() + ")");
            }
        }
        if (!failures.isEmpty()) {
            throw new ClientException(
                    "topic " + topic + " is deleted, but may keep its route at " + String.join(", ", failures));
        }
    }

    private Frame ask(Supplier<Frame> request) throws IOException {
        List<String> failures = new ArrayList<>();
        int first = preferred;
        for (int attempt = 0; attempt < servers.size(); attempt++) {
            int server = (first + attempt) % servers.size();
            try {
                Frame answer = Futures.await(connections.call(servers.get(server), request.get(), timeout));
                preferred = server;
                return answer;
            } catch (NoAnswerException e) {
                failures.add(servers.get(server) + " (" + e.getMessage() + ")");
            }
        }
        throw new NoAnswerException(
                "no name service answers at " + String.join(" or ", failures)
                        + "; start the broker, or correct the address",
                false);
    }

    private static <T> T decode(Frame answer, Function<byte[], T> decoder) throws ClientException {
        try {
            return decoder.apply(answer.body());
        } catch (ProtocolException e) {
            throw new ClientException("the name service sent an unreadable answer: " + e.remark(), e);
        }
    }

    private static List<BrokerEndpoint> masters(List<BrokerData> brokers) throws ClientException {
        try {
            return brokers.stream()
                    .flatMap(broker -> broker
                            .master()
                            .map(master ->
                                    new BrokerEndpoint(broker.cluster(), broker.brokerName(), Address.parse(master)))
                            .stream())
                    .sorted(Comparator.comparing(BrokerEndpoint::name))
                    .toList();
        } catch (IllegalArgumentException e) {
            throw new ClientException("a broker advertises a wrong address: " + e.getMessage(), e);
        }
    }
}
