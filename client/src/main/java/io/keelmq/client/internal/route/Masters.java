package io.keelmq.client.internal.route;

import io.keelmq.client.internal.connection.Address;
import io.keelmq.client.internal.connection.Connections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Where the name service has last said that each broker is. A replicated group keeps its name when another node takes the lead. Any thread. */
public final class Masters {
    private final Connections connections;
    private final Map<String, Address> byName = new ConcurrentHashMap<>();

    public Masters(Connections connections) {
        this.connections = connections;
    }

    BrokerEndpoint now(BrokerEndpoint broker) {
        Address address = byName.getOrDefault(broker.name(), broker.address());
        return address.equals(broker.address()) ? broker : new BrokerEndpoint(broker.cluster(), broker.name(), address);
    }

    void learn(BrokerEndpoint broker) {
        Address before = byName.put(broker.name(), broker.address());
        if (before != null && !before.equals(broker.address())) {
            connections.endIfSilent(before, "the broker has moved to " + broker.address());
        }
    }
}
