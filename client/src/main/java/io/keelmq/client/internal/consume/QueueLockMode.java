package io.keelmq.client.internal.consume;

/** What a consumer takes the brokers' queue locks for. */
public enum QueueLockMode {
    /** It shares no queue. */
    NONE,
    /** To begin only when the queue's last owner has committed. It does not wait for ever. */
    HAND_OVER,
    /** To be the only one that works on the queue. */
    ORDER
}
