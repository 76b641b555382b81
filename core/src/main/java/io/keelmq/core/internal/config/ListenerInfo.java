package io.keelmq.core.internal.config;

import java.net.InetAddress;

/**
 * Holds the broker's addresses and HTTP port, for the status page and the doctor.
 *
 * @param address the {@code host:port} that routes give to clients
 * @param storeAddress the setting {@code brokerIP1}
 */
public record ListenerInfo(String address, int httpPort, InetAddress bindAddress, InetAddress storeAddress) {}
