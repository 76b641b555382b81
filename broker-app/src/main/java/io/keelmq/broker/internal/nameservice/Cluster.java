package io.keelmq.broker.internal.nameservice;

import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.request.BrokerIdentity;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A broker among others: those that have registered here, and those at the name servers with which it registers. Any thread. */
public final class Cluster implements Closeable {
    private final BrokerIdentity own;
    private final Directions directions;
    private final Registry registry;
    private final Topics topics;
    private final List<Registrar> registrars;

    public Cluster(BrokerIdentity own, Directions directions, Registry registry, NameServers servers, Topics topics) {
        this.own = own;
        this.directions = directions;
        this.registry = registry;
        this.topics = topics;
        registrars = servers.addresses().stream()
                .map(server -> new Registrar(server, servers, own, topics))
                .toList();
    }

    /** Once the broker serves. Name servers prefer the registration with the later term. */
    public void start(long term) {
        registrars.forEach(registrar -> registrar.start(term));
    }

    /** By name, this one among them. */
    public Collection<BrokerData> brokers() {
        Map<String, BrokerData> byName = new TreeMap<>();
        Stream.concat(
                        registrars.stream().flatMap(registrar -> registrar.brokers().stream()),
                        registry.brokers().stream())
                .forEach(broker -> byName.put(broker.brokerName(), broker));
        String address = directions.usualAddress();
        byName.put(
                own.name(),
                new BrokerData(
                        own.cluster(), own.name(), address == null ? Map.of() : Map.of(BrokerData.MASTER, address)));
        return byName.values();
    }

    /** Each broker's part of a topic, by name, from this name service and from the others. */
    public CompletableFuture<List<TopicRoute.Queues>> queuesOf(String topic) {
        List<CompletableFuture<List<TopicRoute.Queues>>> lookups =
                registrars.stream().map(registrar -> registrar.queuesOf(topic)).toList();
        return CompletableFuture.allOf(lookups.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> {
                    Map<String, TopicRoute.Queues> byName = new TreeMap<>();
                    Stream.concat(
                                    lookups.stream().flatMap(lookup -> lookup.join().stream()),
                                    registry.routeOf(topic).queues().stream())
                            .forEach(queues -> byName.put(queues.brokerName(), queues));
                    TopicConfig here = topics.find(topic);
                    byName.compute(own.name(), (name, reported) -> here == null ? null : topics.queuesOf(here, name));
                    return List.copyOf(byName.values());
                });
    }

    public String ownName() {
        return own.name();
    }

    public List<Registrar> registrars() {
        return registrars;
    }

    @Override
    public void close() throws IOException {
        for (Registrar registrar : registrars) {
            registrar.close();
        }
    }
}
