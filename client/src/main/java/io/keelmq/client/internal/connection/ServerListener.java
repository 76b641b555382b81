package io.keelmq.client.internal.connection;

import io.keelmq.common.internal.net.Address;
import io.keelmq.protocol.internal.frame.Frame;
import org.jspecify.annotations.Nullable;

/**
 * Receives the requests that brokers send to a client, and notice of lost connections. Called on the network thread.
 */
public interface ServerListener {
    /**
     * Returns the response, or null if this listener does not handle the request. The response to a one-way request is
     * dropped.
     */
    @Nullable
    Frame onRequest(Address server, Frame request);

    /** Called when a connection is lost, after which the broker no longer has this client's heartbeat. */
    void onDisconnect(Address server);
}
