package io.keelmq.client;

/**
 * Commits or rolls back a half message. If no decision reaches the broker, because of a crash or a {@link
 * KeelException}, the broker asks the {@link TransactionChecker}. Call only one of the two methods, once. Thread-safe.
 */
public interface Transaction {
    /** Returns the message's id, which the checker sees too. */
    String id();

    /**
     * Makes the message visible to consumers. Returns false if a checker or an operator had already decided on KeelMQ;
     * that decision stands.
     */
    boolean commit();

    /** Discards the message. Returns false in the same case as {@link #commit}. */
    boolean rollback();
}
