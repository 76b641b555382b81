package io.keelmq.client.internal.consume;

/** Says why a consumer takes queue locks on the broker. */
public enum QueueLockMode {
    /** The consumer shares no queue, and takes no locks. */
    NONE,
    /** The consumer starts a queue only after its previous owner has committed, or after the drain timeout. */
    HAND_OVER,
    /** The consumer processes a queue only while it holds the lock. */
    ORDER
}
