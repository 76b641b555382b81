package io.keelmq.client.internal.route;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.ConnectionPool;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.NotFoundException;
import io.keelmq.common.internal.model.KeyQueues;
import io.keelmq.common.internal.net.Address;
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
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Looks up routes and brokers in the name service, starting with the server that responded last. Routes are not cached.
 * Thread-safe; calls without a future block.
 */
public final class NameServiceClient {

    private final ConnectionPool connections;
    private final List<Address> servers;
    private final Duration timeout;
    private final BrokerAddressCache addresses;
    private volatile int preferred;
    private volatile boolean responded;

    public NameServiceClient(
            ConnectionPool connections, List<Address> servers, Duration timeout, BrokerAddressCache addresses) {
        this.addresses = addresses;
        this.connections = connections;
        this.servers = List.copyOf(servers);
        this.timeout = timeout;
    }

    public boolean hasEverResponded() {
        return responded;
    }

    /** Returns empty if no registered broker has the topic. */
    public Optional<Route> route(String topic) throws IOException {
        return Futures.await(routeAsync(topic));
    }

    public Route requireRoute(String topic) throws IOException {
        return route(topic).orElseThrow(() -> new NotFoundException("topic " + topic + " does not exist"));
    }

    public CompletableFuture<Optional<Route>> routeAsync(String topic) {
        return Futures.then(
                call(() -> new TopicRequest(topic).encode(RequestCode.ROUTE)), response -> routeIn(topic, response));
    }

    private Optional<Route> routeIn(String topic, Frame response) throws ClientException {
        if (response.code() == ResponseCode.NO_SUCH_TOPIC) {
            return Optional.empty();
        }
        TopicRoute route = decode(BrokerClient.requireSuccess("look up topic " + topic, response), TopicRoute::decode);
        List<TopicQueue> readable = new ArrayList<>();
        List<TopicQueue> writable = new ArrayList<>();
        List<BrokerEndpoint> brokers = mastersOf(route.brokers());
        for (BrokerEndpoint broker : brokers) {
            for (TopicRoute.Queues queues : route.queues()) {
                if (queues.brokerName().equals(broker.name())) {
                    readable.addAll(TopicQueue.range(
                            broker, topic, (queues.perm() & Route.PERM_READ) == 0 ? 0 : queues.readQueues()));
                    writable.addAll(TopicQueue.range(
                            broker, topic, (queues.perm() & Route.PERM_WRITE) == 0 ? 0 : queues.writeQueues()));
                }
            }
        }
        return Optional.of(new Route(
                brokers,
                List.copyOf(readable),
                List.copyOf(writable),
                Optional.ofNullable(route.orderTopicConf()).flatMap(KeyQueues::parse)));
    }

    /** Returns the brokers ordered by name. Throws if there is none. */
    public List<BrokerEndpoint> brokers() throws IOException {
        return Futures.await(brokersAsync());
    }

    public BrokerEndpoint broker(String name) throws IOException {
        return select(brokers(), name);
    }

    /** Finds a broker by name. It asks the name service only if no earlier response has named that broker. */
    public CompletableFuture<BrokerEndpoint> cachedBroker(String name) {
        return addresses
                .find(name)
                .map(CompletableFuture::completedFuture)
                .orElseGet(() -> Futures.then(brokersAsync(), all -> select(all, name)));
    }

    public CompletableFuture<TopicQueue> resolve(QueueKey queue) {
        return cachedBroker(queue.broker()).thenApply(broker -> new TopicQueue(broker, queue.topic(), queue.index()));
    }

    private static BrokerEndpoint select(List<BrokerEndpoint> brokers, String name) throws NotFoundException {
        return brokers.stream()
                .filter(broker -> broker.name().equals(name))
                .findAny()
                .orElseThrow(() -> new NotFoundException("the name service knows no broker " + name));
    }

    public CompletableFuture<List<BrokerEndpoint>> brokersAsync() {
        return Futures.then(call(() -> Frame.request(RequestCode.CLUSTER_INFO)), this::brokersIn);
    }

    private List<BrokerEndpoint> brokersIn(Frame response) throws ClientException {
        List<BrokerEndpoint> brokers =
                mastersOf(decode(BrokerClient.requireSuccess("list the brokers", response), ClusterInfo::decode)
                        .brokers());
        if (brokers.isEmpty()) {
            throw new ClientException("no broker is registered with the name service at " + servers.get(preferred)
                    + "; start one, or check its namesrvAddr");
        }
        return brokers;
    }

    /**
     * Deletes the route on every name server, even if one fails, because name servers do not replicate to each other.
     */
    public void deleteRoute(String topic) throws IOException {
        List<String> failures = new ArrayList<>();
        for (Address server : servers) {
            try {
                Frame request = new TopicRequest(topic).encode(RequestCode.DELETE_ROUTE);
                BrokerClient.requireSuccess("delete it", Futures.await(connections.call(server, request, timeout)));
            } catch (ClientException e) {
                failures.add(server + " (" + e.getMessage() + ")");
            }
        }
        if (!failures.isEmpty()) {
            throw new ClientException(
                    "topic " + topic + " is deleted, but may keep its route at " + String.join(", ", failures));
        }
    }

    private CompletableFuture<Frame> call(Supplier<Frame> request) {
        List<Address> inTurn = new ArrayList<>(servers);
        Collections.rotate(inTurn, -preferred);
        return new HedgedRequest(
                        inTurn, server -> connections.call(server, request.get(), timeout), connections.thread())
                .start()
                .thenApply(response -> {
                    preferred = servers.indexOf(response.server());
                    responded = true;
                    return response.frame();
                });
    }

    private static <T> T decode(Frame response, Function<byte[], T> decoder) throws ClientException {
        try {
            return decoder.apply(response.body());
        } catch (ProtocolException e) {
            throw new ClientException("the name service sent a malformed response: " + e.remark(), e);
        }
    }

    private List<BrokerEndpoint> mastersOf(List<BrokerData> brokers) throws ClientException {
        try {
            List<BrokerEndpoint> found = brokers.stream()
                    .flatMap(broker -> broker
                            .master()
                            .map(master ->
                                    new BrokerEndpoint(broker.cluster(), broker.brokerName(), Address.parse(master)))
                            .stream())
                    .sorted(Comparator.comparing(BrokerEndpoint::name))
                    .toList();
            found.forEach(addresses::update);
            return found;
        } catch (IllegalArgumentException e) {
            throw new ClientException("a broker advertises a wrong address: " + e.getMessage(), e);
        }
    }
}
