package io.keelmq.client.internal.route;

import io.keelmq.client.internal.connection.ConnectionPool;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Remembers the latest address that the name service has reported for each broker name, so that requests follow a
 * failover to the new leader. Thread-safe.
 */
public final class BrokerAddressCache {
    private final ConnectionPool connections;
    private final Map<String, BrokerEndpoint> byName = new ConcurrentHashMap<>();

    public BrokerAddressCache(ConnectionPool connections) {
        this.connections = connections;
    }

    BrokerEndpoint current(BrokerEndpoint broker) {
        return byName.getOrDefault(broker.name(), broker);
    }

    Optional<BrokerEndpoint> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    void update(BrokerEndpoint broker) {
        BrokerEndpoint before = byName.put(broker.name(), broker);
        if (before != null && !before.address().equals(broker.address())) {
            connections.closeIfStalled(before.address(), "the broker has moved to " + broker.address());
        }
    }
}
