package io.keelmq.core.internal.send;

import io.keelmq.core.internal.session.ClientConnection;

/** Receives the results of sends on their event loop, once they may be reported to the client. */
public interface SendListener {
    /** The result is reused after this returns. */
    void onResult(SendResult result);

    /** Follows each run of results for one connection, so that their responses can leave in one buffer. */
    void endOfResults(ClientConnection connection);
}
