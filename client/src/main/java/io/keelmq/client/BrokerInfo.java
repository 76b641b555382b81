package io.keelmq.client;

import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.common.internal.net.Address;

/**
 * Describes a broker as the name service lists it. For a replica set, the address is the leader's.
 *
 * @param cluster the name of the broker's cluster
 * @param name the broker's name, which stays the same after a failover
 * @param address {@code host:port}
 */
public record BrokerInfo(String cluster, String name, String address) {
    /**
     * Names a single node by its address, for {@link Admin#callOperation}. Calls go to exactly that node, also if it is a
     * follower or its replica set has no leader. The node's name service port works too.
     */
    public static BrokerInfo node(String address) {
        String normalized = Address.parse(address).toString();
        return new BrokerInfo("", normalized, normalized);
    }

    static BrokerInfo of(BrokerEndpoint broker) {
        return new BrokerInfo(broker.cluster(), broker.name(), broker.address().toString());
    }

    BrokerEndpoint endpoint() {
        return new BrokerEndpoint(cluster, name, Address.parse(address));
    }

    @Override
    public String toString() {
        return name + " at " + address;
    }
}
