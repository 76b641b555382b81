package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.route.TopicQueue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The messages that wait for one queue. One batch is under way at a time, which keeps order through retries. */
final class Lane {
    /** It fits the smallest log files in use, and is past the size where a request's fixed cost matters. */
    private static final int MAX_BATCH_BYTES = 256 << 10;

    private static final int MAX_OVERTAKING = 64;
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
    private static final long MAX_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    final TopicQueue queue;
    final Deque<Pending> waiting = new ArrayDeque<>();

    private boolean batchUnderWay;
    private int overtaking;
    private long pauseNanos;
    private long pausedAtNanos;

    /** Why its last attempt failed; null after a success. */
    @Nullable
    ClientException trouble;

    Lane(TopicQueue queue) {
        this.queue = queue;
    }

    boolean maySend(long nowNanos) {
        return !waiting.isEmpty()
                && !batchUnderWay
                && overtaking < MAX_OVERTAKING
                && (pauseNanos == 0 || nowNanos - pausedAtNanos >= pauseNanos);
    }

    List<Pending> takeBatch() {
        Pending first = waiting.remove();
        List<Pending> batch = new ArrayList<>(List.of(first));
        int bytes = first.envelope.bytes();
        for (Pending next; (next = waiting.peek()) != null; batch.add(waiting.remove())) {
            bytes += next.envelope.bytes();
            if (batch.size() >= Math.min(first.maxBatch, next.maxBatch)
                    || bytes > MAX_BATCH_BYTES
                    || !next.fitsBatchOf(first)) {
                break;
            }
        }
        if (first.mayOvertake) {
            overtaking++;
        } else {
            batchUnderWay = true;
        }
        return batch;
    }

    void answered(List<Pending> batch) {
        if (batch.get(0).mayOvertake) {
            overtaking--;
        } else {
            batchUnderWay = false;
        }
    }

    void putBack(List<Pending> messages) {
        for (int i = messages.size() - 1; i >= 0; i--) {
            waiting.addFirst(messages.get(i));
        }
    }

    void succeeded() {
        pauseNanos = 0;
        trouble = null;
    }

    void pause(long nowNanos, ClientException cause) {
        pausedAtNanos = nowNanos;
        pauseNanos = Math.min(Math.max(FIRST_PAUSE_NANOS, 2 * pauseNanos), MAX_PAUSE_NANOS);
        trouble = cause;
    }
}
