package io.keelmq.client.internal.route;

import io.keelmq.common.internal.net.Address;

/** Names a broker, with the address of its master or leader as the name service reported it. */
public record BrokerEndpoint(String cluster, String name, Address address) {
    @Override
    public String toString() {
        return name + " at " + address;
    }
}
