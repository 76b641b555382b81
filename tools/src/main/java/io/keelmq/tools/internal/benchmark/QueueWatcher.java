package io.keelmq.tools.internal.benchmark;

import io.keelmq.client.KeelException;
import io.keelmq.client.QueueClient;
import io.keelmq.client.QueueId;
import io.keelmq.client.StartPosition;
import io.keelmq.tools.internal.ProgressLine;
import io.keelmq.tools.internal.StopSignal;
import io.keelmq.tools.internal.Units;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.locks.LockSupport;

/** Looks up the offsets of a benchmark's queues, and waits until the queues hold what the broker has acknowledged. */
final class QueueWatcher {
    private static final long RECHECK_NANOS = Duration.ofMillis(2).toNanos();

    private final Workload workload;
    private final List<QueueId> queues;
    private final QueueClient offsets;
    private final ProgressLine progress;
    private final StopSignal stop;
    private final ErrorCounter errors;

    QueueWatcher(
            Workload workload,
            List<QueueId> queues,
            QueueClient offsets,
            ProgressLine progress,
            StopSignal stop,
            ErrorCounter errors) {
        this.workload = workload;
        this.queues = queues;
        this.offsets = offsets;
        this.progress = progress;
        this.stop = stop;
        this.errors = errors;
    }

    /**
     * Returns the seconds from the last acknowledgement until its queue held all its messages, so that a broker cannot
     * look fast by letting its dispatcher fall behind. The other queues are checked afterwards, and count only if they
     * were still behind.
     */
    OptionalDouble awaitReadable(SendLoad sends, long[] endsBefore) {
        if (sends.acknowledged() == 0) {
            return OptionalDouble.empty();
        }
        try {
            List<QueueId> last = List.of(queues.get(sends.lastAcknowledgedQueue()));
            awaitQueues(last, sends, endsBefore);
            long readableNanos = System.nanoTime();
            if (awaitQueues(queues, sends, endsBefore)) {
                readableNanos = System.nanoTime();
            }
            return OptionalDouble.of((readableNanos - sends.lastAcknowledgedNanos()) / 1e9);
        } catch (IOException | KeelException e) {
            errors.add(1, String.valueOf(e.getMessage()));
            return OptionalDouble.empty();
        }
    }

    /** Returns whether any queue was behind. It times out only when the queues stop growing. */
    private boolean awaitQueues(List<QueueId> awaited, SendLoad sends, long[] endsBefore) throws IOException {
        long missingBefore = Long.MAX_VALUE;
        long lastProgressNanos = System.nanoTime();
        while (true) {
            long missing = missingIn(awaited, sends, endsBefore);
            if (missing == 0) {
                return missingBefore != Long.MAX_VALUE;
            }
            if (missing < missingBefore) {
                lastProgressNanos = System.nanoTime();
            }
            missingBefore = missing;
            if (stop.isRaised() || System.nanoTime() - lastProgressNanos > LoadDriver.STALL_TIMEOUT.toNanos()) {
                throw new IOException("acknowledged but not readable: " + Units.count(missing, "message"));
            }
            progress.update(() -> workload + ": waiting for the broker to make the last messages readable");
            LockSupport.parkNanos(RECHECK_NANOS);
        }
    }

    private long missingIn(List<QueueId> awaited, SendLoad sends, long[] endsBefore) {
        long[] ends = offsetsAt(awaited, StartPosition.latest());
        long missing = 0;
        for (int i = 0; i < awaited.size(); i++) {
            int id = awaited.get(i).index();
            missing += Math.max(0, endsBefore[id] + sends.acknowledged(id) - ends[i]);
        }
        return missing;
    }

    private long[] offsetsAt(List<QueueId> which, StartPosition position) {
        return offsets.offsetsAt(which, position).values().stream()
                .mapToLong(Long::longValue)
                .toArray();
    }

    long[] startOffsets() {
        return offsetsAt(queues, StartPosition.earliest());
    }

    long[] endOffsets() {
        return offsetsAt(queues, StartPosition.latest());
    }
}
