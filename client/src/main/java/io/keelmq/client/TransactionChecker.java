package io.keelmq.client;

/** Finds out what became of a transaction that was left undecided. Called on one thread of the producer. */
@FunctionalInterface
public interface TransactionChecker {
    /** What is to happen to a prepared message. */
    enum Decision {
        /** Deliver it. */
        COMMIT,
        /** Drop it. */
        ROLLBACK,
        /** Ask again later. */
        UNKNOWN
    }

    /** An exception counts as {@link Decision#UNKNOWN}. */
    Decision check(ReceivedMessage prepared) throws Exception;
}
