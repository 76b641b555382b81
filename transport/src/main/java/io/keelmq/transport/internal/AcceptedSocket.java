package io.keelmq.transport.internal;

import io.netty.channel.Channel;

/** Carries a new socket from the {@link NetworkServer} to the front end that creates its {@link Connection}. */
public final class AcceptedSocket {
    final Channel channel;
    final ConnectionLimiter limiter;
    private final NetworkLoop loop;

    AcceptedSocket(Channel channel, NetworkLoop loop, ConnectionLimiter limiter) {
        this.channel = channel;
        this.loop = loop;
        this.limiter = limiter;
    }

    public NetworkLoop loop() {
        return loop;
    }
}
