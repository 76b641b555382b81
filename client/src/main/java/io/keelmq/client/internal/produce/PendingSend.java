package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.send.EncodedMessage;
import io.keelmq.client.internal.send.SendReceipt;
import org.jspecify.annotations.Nullable;

/**
 * Tracks one message in the SDK's producer, from the call that sends it to its acknowledgement or failure. Once it is
 * submitted, only the network thread uses it.
 */
public final class PendingSend {
    /** Receives the outcome of a send, exactly once. */
    public interface Listener {
        void onStored(SendReceipt receipt);

        void onFailure(SendFailure failure);
    }

    /** Says who waits for the outcome. */
    public enum Mode {
        /** The sending thread waits, and no application code depends on the future. */
        BLOCKING,
        ASYNC,
        ONE_WAY
    }

    /** The approximate heap size of a send's objects, apart from its body and properties. */
    private static final int OVERHEAD_BYTES = 400;

    private static final int MAX_BATCH_MESSAGES = 1024;

    final String topic;
    final EncodedMessage encoded;
    final @Nullable String orderingKey;
    final Mode mode;
    final long deadlineNanos;
    private final Listener listener;

    /**
     * True for an unbatched message without an ordering key, which need not complete before later messages are sent.
     */
    final boolean unordered;

    /** The largest batch that the message may be part of. */
    int maxBatch;

    int reservedBytes;

    /** The submission order among all sends, assigned by the network thread. */
    long sequence = Long.MAX_VALUE;

    boolean mayBeStored;
    boolean rerouted;

    @Nullable
    ClientException lastFailure;

    @Nullable
    SendReceipt receipt;

    @Nullable
    SendFailure failure;

    public PendingSend(
            String topic,
            EncodedMessage encoded,
            @Nullable String orderingKey,
            Mode mode,
            boolean unbatched,
            long deadlineNanos,
            Listener listener) {
        this.listener = listener;
        this.topic = topic;
        this.encoded = encoded;
        this.orderingKey = orderingKey;
        this.mode = mode;
        this.deadlineNanos = deadlineNanos;
        // One-way messages are not batched, because nobody would learn that a batch was rejected as too large.
        maxBatch = unbatched || mode == Mode.ONE_WAY ? 1 : MAX_BATCH_MESSAGES;
        unordered = unbatched && orderingKey == null;
    }

    int heapBytes() {
        return encoded.bytes() + OVERHEAD_BYTES;
    }

    boolean isExpired(long nowNanos) {
        return nowNanos - deadlineNanos >= 0;
    }

    boolean fitsBatchOf(PendingSend first) {
        return encoded.sysFlag() == first.encoded.sysFlag();
    }

    PendingSend fail(ClientException cause) {
        return fail(String.valueOf(cause.getMessage()), cause.isTemporary(), cause);
    }

    PendingSend timeOut() {
        return fail(
                "the send timeout has expired: "
                        + (lastFailure != null
                                ? lastFailure.getMessage()
                                : "the broker is not keeping up with earlier messages"),
                true,
                lastFailure);
    }

    PendingSend fail(String reason, boolean temporary, @Nullable Throwable cause) {
        failure = new SendFailure(encoded.id(), reason, temporary, mayBeStored, cause);
        return this;
    }

    void complete() {
        if (failure != null) {
            listener.onFailure(failure);
        } else if (receipt != null) {
            listener.onStored(receipt);
        }
    }
}
