package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.send.Envelope;
import io.keelmq.client.internal.send.SendReceipt;
import org.jspecify.annotations.Nullable;

/** A message from its send to its outcome. The network thread only, once it is submitted. */
public final class Pending {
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
    final Envelope envelope;
    final @Nullable String orderingKey;
    final Mode mode;
    final long deadlineNanos;
    private final Listener listener;

    /** One that has no ordering key and cannot be batched does not hold up those behind it. */
    final boolean mayOvertake;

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

    public Pending(
            String topic,
            Envelope envelope,
            @Nullable String orderingKey,
            Mode mode,
            boolean alone,
            long deadlineNanos,
            Listener listener) {
        this.listener = listener;
        this.topic = topic;
        this.envelope = envelope;
        this.orderingKey = orderingKey;
        this.mode = mode;
        this.deadlineNanos = deadlineNanos;
        // Nobody would hear if a one-way batch were refused as too large.
        maxBatch = alone || mode == Mode.ONE_WAY ? 1 : MAX_BATCH_MESSAGES;
        mayOvertake = alone && orderingKey == null;
    }

    int heapBytes() {
        return envelope.bytes() + OVERHEAD_BYTES;
    }

    boolean isOverdue(long nowNanos) {
        return nowNanos - deadlineNanos >= 0;
    }

    boolean fitsBatchOf(Pending first) {
        return envelope.sysFlag() == first.envelope.sysFlag();
    }

    Pending fail(ClientException cause) {
        return fail(String.valueOf(cause.getMessage()), cause.isTemporary(), cause);
    }

    Pending timeOut() {
        return fail(
                "the send timeout is over: "
                        + (lastFailure != null
                                ? lastFailure.getMessage()
                                : "the broker does not keep up with the messages before it"),
                true,
                lastFailure);
    }

    Pending fail(String reason, boolean temporary, @Nullable Throwable cause) {
        failure = new SendFailure(envelope.id(), reason, temporary, mayBeStored, cause);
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
