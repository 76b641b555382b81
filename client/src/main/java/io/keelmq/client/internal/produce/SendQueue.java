package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.route.TopicQueue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Holds the messages that are pending for one queue, and forms batches from them. Only one batch is in flight at a
 * time, which preserves order across retries.
 */
final class SendQueue {
    /** Fits the smallest CommitLog files in use, and is large enough that the fixed cost of a request is negligible. */
    private static final int MAX_BATCH_BYTES = 256 << 10;

    private static final int MAX_UNORDERED_IN_FLIGHT = 64;
    private static final long INITIAL_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
    private static final long MAX_BACKOFF_NANOS = TimeUnit.SECONDS.toNanos(1);

    final TopicQueue queue;
    final Deque<PendingSend> pending = new ArrayDeque<>();

    private boolean batchInFlight;
    private int unorderedInFlight;
    private long backoffNanos;
    private long backoffStartNanos;

    /** Why the last attempt failed; null after a success. */
    @Nullable
    ClientException lastFailure;

    SendQueue(TopicQueue queue) {
        this.queue = queue;
    }

    boolean maySend(long nowNanos) {
        return !pending.isEmpty()
                && !batchInFlight
                && unorderedInFlight < MAX_UNORDERED_IN_FLIGHT
                && (backoffNanos == 0 || nowNanos - backoffStartNanos >= backoffNanos);
    }

    List<PendingSend> takeBatch() {
        PendingSend first = pending.remove();
        List<PendingSend> batch = new ArrayList<>(List.of(first));
        int bytes = first.encoded.bytes();
        for (PendingSend next; (next = pending.peek()) != null; batch.add(pending.remove())) {
            bytes += next.encoded.bytes();
            if (batch.size() >= Math.min(first.maxBatch, next.maxBatch)
                    || bytes > MAX_BATCH_BYTES
                    || !next.fitsBatchOf(first)) {
                break;
            }
        }
        if (first.unordered) {
            unorderedInFlight++;
        } else {
            batchInFlight = true;
        }
        return batch;
    }

    void onCompleted(List<PendingSend> batch) {
        if (batch.get(0).unordered) {
            unorderedInFlight--;
        } else {
            batchInFlight = false;
        }
    }

    void putBack(List<PendingSend> messages) {
        for (int i = messages.size() - 1; i >= 0; i--) {
            pending.addFirst(messages.get(i));
        }
    }

    void succeeded() {
        backoffNanos = 0;
        lastFailure = null;
    }

    void backOff(long nowNanos, ClientException cause) {
        backoffStartNanos = nowNanos;
        backoffNanos = Math.min(Math.max(INITIAL_BACKOFF_NANOS, 2 * backoffNanos), MAX_BACKOFF_NANOS);
        lastFailure = cause;
    }
}
