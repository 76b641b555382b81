package io.keelmq.client;

/** Does a push consumer's work, one message at a time on each of its threads. */
@FunctionalInterface
public interface MessageHandler {
    /** Returning consumes the message; throwing has it retried. */
    void handle(ReceivedMessage message) throws Exception;
}
