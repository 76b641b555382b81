package io.keelmq.common.internal.net;

import java.net.InetSocketAddress;

/** A host as clients are told it, which need not resolve here, and a port. */
public record Endpoint(String host, int port) {
    public static Endpoint of(InetSocketAddress address) {
        return new Endpoint(address.getAddress().getHostAddress(), address.getPort());
    }

    /** No brackets round an IPv6 address: clients split at the last colon, and compare with a record's store host. */
    @Override
    public String toString() {
        return host + ":" + port;
    }
}
