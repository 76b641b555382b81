package io.keelmq.client.internal.connection;

import io.keelmq.protocol.internal.Address;
import io.keelmq.protocol.internal.frame.Frame;
import org.jspecify.annotations.Nullable;

/** Hears what peers do unasked. Called on the network thread. */
public interface ServerListener {
    /** Returns the answer, which a one-way request does not get; null if it does not know the request. */
    @Nullable
    Frame onRequest(Address server, Frame request);

    /** The broker has forgotten this client's heartbeat. */
    void onDisconnect(Address server);
}
