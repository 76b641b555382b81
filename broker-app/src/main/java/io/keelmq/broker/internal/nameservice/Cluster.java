package io.keelmq.broker.internal.nameservice;

import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.request.Registrant;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A broker among others: those that have registered here, and those at the name servers with which it registers. Any thread. */
public final class Cluster implements Closeable {
    private final Registrant own;
    private final Directions directions;
    private final Registry registry;
    private final List<Registrar> registrars;

    public Cluster(Registrant own, Directions directions, Registry registry, NameServers servers, Topics topics) {
        this.own = own;
        this.directions = directions;
        this.registry = registry;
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
