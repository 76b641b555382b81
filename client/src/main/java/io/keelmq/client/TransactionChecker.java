package io.keelmq.client;

/**
 * Tells a broker the outcome of the local transaction behind a half message that was neither committed nor rolled back.
 * One thread of the producer calls it.
 */
@FunctionalInterface
public interface TransactionChecker {
    /** Says what to do with a half message. */
    enum Decision {
        /** Deliver the message. */
        COMMIT,
        /** Discard the message. */
        ROLLBACK,
        /** Ask again later. */
        UNKNOWN
    }

    /** Returns the decision for this half message. An exception counts as {@link Decision#UNKNOWN}. */
    Decision check(ReceivedMessage prepared) throws Exception;
}
