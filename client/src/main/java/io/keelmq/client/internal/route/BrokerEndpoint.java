package io.keelmq.client.internal.route;

import io.keelmq.protocol.internal.Address;

/** A broker's master, at the address that the name service gave. */
public record BrokerEndpoint(String cluster, String name, Address address) {
    @Override
    public String toString() {
        return name + " at " + address;
    }
}
