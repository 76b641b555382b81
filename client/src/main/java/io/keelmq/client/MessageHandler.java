package io.keelmq.client;

/** Processes the messages of a push consumer, one message per call. Several threads may call it at once. */
@FunctionalInterface
public interface MessageHandler {
    /** Processes one message. Returning consumes it; throwing has it retried. */
    void handle(ReceivedMessage message) throws Exception;
}
