package io.keelmq.client.internal.produce;

import io.keelmq.client.SendException;
import io.keelmq.client.SendResult;
import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.send.Envelope;
import io.keelmq.client.internal.send.SendReceipt;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A message from its send to its outcome. The network thread only, once it is submitted. */
final class Pending {
    /** Who waits for the outcome. */
    enum Mode {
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
    final CompletableFuture<SendResult> future = new CompletableFuture<>();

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
    SendException failure;

    Pending(
            String topic,
            Envelope envelope,
            @Nullable String orderingKey,
            Mode mode,
            boolean alone,
            long deadlineNanos) {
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
        failure = exception(reason, temporary, mayBeStored, cause);
        return this;
    }

    SendException exception(String reason, boolean temporary, boolean stored, @Nullable Throwable cause) {
        return new SendException(
                reason + (stored ? "; the message may have been stored" : "; the message was not stored"),
                temporary,
                envelope.id(),
                stored,
                cause);
    }

    void complete() {
        if (failure != null) {
            future.completeExceptionally(failure);
        } else if (receipt != null) {
            future.complete(receipt);
        }
    }
}
