package io.keelmq.client.internal.consume;

/**
 * Says whether a consumer locks its queues on the broker: not at all, to wait for the previous owner's commit, or to
 * consume in order.
 */
public enum QueueLockMode {
    /** The consumer shares no queue, and takes no locks. */
    NONE,
    /** The consumer starts a queue only after its previous owner has committed, or after the drain timeout. */
    HAND_OVER,
    /** The consumer processes a queue only while it holds the lock. */
    ORDER
}
