package io.keelmq.broker.internal.network;

/** Stands before the handlers of one event loop. A refusal is a {@link ProtocolException}. */
public interface Gate {
    Gate OPEN = new Gate() {
        @Override
        public Caller identify(Request request) {
            return Caller.ANYONE;
        }

        @Override
        public void authorize(Request request) {}
    };

    Caller identify(Request request);

    /** Checks all that can be told from the request alone. */
    void authorize(Request request);
}
