package io.keelmq.client;

import java.util.List;

/** Does a push consumer's work on several messages of one queue, in their order. */
@FunctionalInterface
public interface BatchHandler {
    /** Returning consumes them all; throwing has them all retried. The list is never empty, and cannot be changed. */
    void handle(List<ReceivedMessage> messages) throws Exception;
}
