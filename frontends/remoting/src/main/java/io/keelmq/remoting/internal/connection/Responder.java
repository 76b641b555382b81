package io.keelmq.remoting.internal.connection;

import io.keelmq.protocol.internal.frame.Frame;

/** Sends the response to one request, also after its handler has returned. A one-way request gets none. Event loop only. */
public record Responder(RemotingConnection connection, int opaque, boolean oneWay) {
    public void send(Frame response) {
        if (!oneWay) {
            connection.write(response.opaque(opaque));
        }
    }

    public void fail(Throwable failure) {
        send(ErrorResponses.of(failure));
    }
}
