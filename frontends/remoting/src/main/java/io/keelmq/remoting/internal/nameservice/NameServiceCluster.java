package io.keelmq.remoting.internal.nameservice;

import io.keelmq.core.internal.cluster.ClusterDirectory;
import io.keelmq.core.internal.topics.LocalRoutes;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.request.BrokerIdentity;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Registers this broker with other name servers, and tells the core which brokers are known, there or here. Thread-safe.
 */
public final class NameServiceCluster implements ClusterDirectory, Closeable {
    private static final int PERM_READ = 4;

    private final BrokerIdentity own;
    private final LeaderDirectory leader;
    private final BrokerRegistry registry;
    private final LocalRoutes local;
    private final List<NameServerRegistrar> registrars;

    public NameServiceCluster(
            BrokerIdentity own,
            LeaderDirectory leader,
            BrokerRegistry registry,
            NameServerConfig servers,
            LocalRoutes local) {
        this.own = own;
        this.leader = leader;
        this.registry = registry;
        this.local = local;
        registrars = servers.addresses().stream()
                .map(server -> new NameServerRegistrar(server, servers, own, local))
                .toList();
    }

    /** Starts to register, once the broker serves clients. Name servers prefer the registration with the higher Raft term. */
    public void start(long term) {
        registrars.forEach(registrar -> registrar.start(term));
    }

    @Override
    public String ownName() {
        return own.name();
    }

    @Override
    public List<KnownBroker> brokers() {
        Map<String, KnownBroker> byName = new TreeMap<>();
        Stream.concat(
                        registrars.stream().flatMap(registrar -> registrar.brokers().stream()),
                        registry.brokers().stream())
                .forEach(broker -> byName.put(
                        broker.brokerName(),
                        new KnownBroker(
                                broker.brokerName(),
                                broker.cluster(),
                                broker.master().orElse(null))));
        byName.put(own.name(), new KnownBroker(own.name(), own.cluster(), leader.usualAddress()));
        return List.copyOf(byName.values());
    }

    @Override
    public List<NameServerStatus> nameServers() {
        return registrars.stream()
                .map(registrar -> new NameServerStatus(registrar.server().toString(), registrar.problem()))
                .toList();
    }

    @Override
    public CompletableFuture<List<ReadableQueues>> queuesOf(String topic) {
        List<CompletableFuture<List<TopicRoute.Queues>>> lookups =
                registrars.stream().map(registrar -> registrar.queuesOf(topic)).toList();
        return CompletableFuture.allOf(lookups.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> {
                    Map<String, TopicRoute.Queues> byName = new TreeMap<>();
                    Stream.concat(
                                    lookups.stream().flatMap(lookup -> lookup.join().stream()),
                                    registry.routeOf(topic).queues().stream())
                            .forEach(queues -> byName.put(queues.brokerName(), queues));
                    LocalRoutes.Route here = local.find(topic);
                    byName.compute(
                            own.name(), (name, reported) -> here == null ? null : RouteHandlers.queuesOf(here, name));
                    return byName.values().stream()
                            .map(queues -> new ReadableQueues(
                                    queues.brokerName(), (queues.perm() & PERM_READ) != 0 ? queues.readQueues() : 0))
                            .toList();
                });
    }

    @Override
    public Optional<Absence> absentFrom(String topic) {
        return registry.absentFrom(topic);
    }

    /** Closes the connections to the other name servers, which then drop this broker from their routes. */
    @Override
    public void close() throws IOException {
        for (NameServerRegistrar registrar : registrars) {
            registrar.close();
        }
    }
}
