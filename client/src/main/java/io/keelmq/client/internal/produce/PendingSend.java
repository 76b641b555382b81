package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.send.EncodedMessage;
import io.keelmq.client.internal.send.SendReceipt;
import org.jspecify.annotations.Nullable;

/** A message from its send to its outcome. The network thread only, once it is submitted. */
public final class PendingSend {
    /** Receives the outcome of a send, exactly once. */
    public interface Listener {
        void onStored(SendReceipt receipt);

        void onFailure(SendFailure failure);
    }

    /** Who waits for the outcome. */
    public enum Mode {
        /** The sending thread. No code of the application hangs on the future. */
        BLOCKING,
        ASYNC,
        ONE_WAY
    }

    /** Its objects, beside its bytes. */
    private static final int OVERHEAD_BYTES = 400;

    private static final int MAX_BATCH_MESSAGES = 1024;

    final String topic;
    final EncodedMessage encoded;
    final @Nullable String orderingKey;
    final Mode mode;
    final long deadlineNanos;
    private final Listener listener;

    /** One that has no ordering key and cannot be batched does not hold up those behind it. */
    final boolean unordered;

    /** The largest batch that it may be part of. */
    int maxBatch;

    int reservedBytes;

    /** Its place among all sends, once the network thread has taken it. */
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
        // Nobody would hear if a one-way batch were refused as too large.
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
                "the send timeout is over: "
                        + (lastFailure != null
                                ? lastFailure.getMessage()
                                : "the broker does not keep up with the messages before it"),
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
