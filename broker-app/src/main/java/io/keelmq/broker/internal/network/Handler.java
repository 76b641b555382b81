package io.keelmq.broker.internal.network;

import io.keelmq.protocol.internal.ProtocolException;

/** Serves a request on its connection's event loop, and never blocks. A {@link ProtocolException} becomes the answer. */
public interface Handler {
    void handle(Request request);
}
