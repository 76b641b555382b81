package io.keelmq.broker.internal.network;

/** Collects requests to finish them together: before any other request, and at the latest when the loop's turn ends. */
public interface BatchingHandler extends Handler {
    /** Whether waiting for other connections' requests would gain little. */
    boolean batchIsLarge();

    void finishBatch();
}
