package io.keelmq.core.internal.session;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Represents a client's connection to the core, whatever its protocol. The core uses it to tie memberships and long polls
 * to the connection's life, to apply back-pressure, and to notify the client.
 *
 * <p>Methods run on the connection's event loop, unless they say otherwise.
 */
public interface ClientConnection {
    /** Callable from any thread. */
    EventLoop loop();

    /** The names that this protocol's clients may give to new topics and groups. Callable from any thread. */
    NameRule nameRule();

    /** Callable from any thread. */
    boolean isOpen();

    /** Runs the action on the event loop once the connection has closed, even if it has closed already. */
    void onClose(Runnable action);

    /** Closes the connection at once, and tells the client and the log why. */
    void disconnect(String cause);

    /** Whether the client reads its responses, and has few enough requests in flight, to be given more work. */
    boolean isReady();

    /** Runs the task now if the connection is ready, and otherwise when it becomes ready. */
    void whenReady(Runnable task);

    /** Counts memory that requests in flight hold. Above a limit the connection is no longer read. */
    void addInFlight(int bytes);

    void removeInFlight(int bytes);

    /**
     * Counts the work as in flight, and hands its outcome to the event loop.
     *
     * @param abandoned gets the value instead of {@code done} if the loop has stopped, so that it can be released
     */
    <T> void await(
            CompletableFuture<T> work,
            RequestWeight weight,
            Consumer<? super T> done,
            Consumer<Throwable> failed,
            Consumer<? super T> abandoned);

    ResponseReservation newReservation();

    /** Tells the client that the members of its group have changed, so that it rebalances. Callable from any thread. */
    void notifyMembersChanged(String group);

    /** Tells the client that an operator has reset its group's offsets. Callable from any thread. */
    void notifyOffsetsReset(String group);

    /**
     * Asks a producer whether to commit a half message. Callable from any thread.
     *
     * @param commitLogOffset identifies the half message when the producer responds
     */
    void checkTransaction(byte[] halfRecord, long commitLogOffset);
}
