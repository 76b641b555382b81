package io.keelmq.client;

/**
 * A stored message that waits for a decision. If none reaches the broker, for a crash or a {@link KeelException}, the
 * {@link TransactionChecker} is asked. Only one of the two methods may be called, and only once. Any thread.
 */
public interface Transaction {
    /** The message's id, which the checker sees too. */
    String id();

    /** Delivers the message. False if KeelMQ had a decision already, from a checker or an operator; that one stands. */
    boolean commit();

    /** Drops the message. False as for {@link #commit}. */
    boolean rollback();
}
