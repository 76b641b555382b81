package io.keelmq.transport.internal;

import io.netty.channel.Channel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Limits the number of client connections, in total and per address. A connection claims its slot with its first
 * authenticated request. Until then it can be evicted, so silent and unknown peers keep nobody out. Thread-safe.
 */
final class ConnectionLimiter {
    /** This many connections are accepted above the limit, so that they can be told why they are refused. */
    private static final int SPARE_CONNECTIONS = 64;

    private final int max;
    private final int maxPerAddress;
    private final Set<Channel> unadmittedOldestFirst = new LinkedHashSet<>();
    private final Map<Channel, InetAddress> admitted = new HashMap<>();
    private final Map<InetAddress, Integer> byAddress = new HashMap<>();

    ConnectionLimiter(int max, int maxPerAddress) {
        this.max = max;
        this.maxPerAddress = maxPerAddress;
    }

    /** Returns the connection that must be closed to make room, if any. */
    synchronized @Nullable Channel add(Channel channel) {
        unadmittedOldestFirst.add(channel);
        if (admitted.size() + unadmittedOldestFirst.size() <= max + SPARE_CONNECTIONS) {
            return null;
        }
        Channel oldest = unadmittedOldestFirst.iterator().next();
        unadmittedOldestFirst.remove(oldest);
        return oldest;
    }

    /** Returns why there is no slot, or null on success. */
    synchronized @Nullable String claimSlot(Channel channel) {
        if (!unadmittedOldestFirst.contains(channel) || !(channel.remoteAddress() instanceof InetSocketAddress peer)) {
            return null; // the connection is closed, and what it has sent is still being handled
        }
        if (admitted.size() >= max) {
            return "the broker has too many connections: maxConnections is " + max;
        }
        if (byAddress.getOrDefault(peer.getAddress(), 0) >= maxPerAddress) {
            return "this address has too many connections: maxConnectionsPerAddress is " + maxPerAddress;
        }
        unadmittedOldestFirst.remove(channel);
        admitted.put(channel, peer.getAddress());
        byAddress.merge(peer.getAddress(), 1, Integer::sum);
        return null;
    }

    synchronized void remove(Channel channel) {
        unadmittedOldestFirst.remove(channel);
        InetAddress address = admitted.remove(channel);
        if (address != null) {
            byAddress.computeIfPresent(address, (same, count) -> count == 1 ? null : count - 1);
        }
    }
}
