package io.keelmq.client;

import java.util.List;

/** Processes the messages of a push consumer in batches. A batch holds messages of one queue, in offset order. */
@FunctionalInterface
public interface BatchHandler {
    /**
     * Processes one batch. Returning consumes all its messages; throwing has them all retried. The list is immutable
     * and never empty.
     */
    void handle(List<ReceivedMessage> messages) throws Exception;
}
