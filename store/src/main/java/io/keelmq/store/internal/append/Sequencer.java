package io.keelmq.store.internal.append;

import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.state.Topic;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Assigns CommitLog offsets, queue offsets and checksums to records before they are written. It touches no file, and
 * can reload its next offsets from the ConsumeQueues. Guarded by the appender's lock.
 */
final class Sequencer {
    private static final long UNKNOWN = -1;

    private final QueueTable queues;
    private final Map<Topic, long[]> nextOffsets = new HashMap<>();

    Sequencer(QueueTable queues) {
        this.queues = queues;
    }

    void sequence(AppendBatch batch, AppendBatch.Request request, long position, long nowMillis) {
        long[] next = nextOffsetsOf(request.topic, request.queueId);
        request.queueOffset = next[request.queueId];
        request.position = position;
        for (int i = 0, done = 0; i < request.messages; i++) {
            done += batch.writer.seal(
                    batch.records(), request.start + done, request.queueOffset + i, position + done, nowMillis);
        }
        next[request.queueId] += request.messages;
    }

    /** Releases the offsets of a request that could not be written. Undo later requests first. */
    void undo(AppendBatch.Request request) {
        nextOffsetsOf(request.topic, request.queueId)[request.queueId] = request.queueOffset;
    }

    void forget(Topic topic) {
        nextOffsets.remove(topic);
    }

    private long[] nextOffsetsOf(Topic topic, int queueId) {
        long[] next = nextOffsets.get(topic);
        if (next == null || queueId >= next.length) {
            int known = next == null ? 0 : next.length;
            next = Arrays.copyOf(next == null ? new long[0] : next, 2 * queueId + 4);
            Arrays.fill(next, known, next.length, UNKNOWN);
            nextOffsets.put(topic, next);
        }
        if (next[queueId] == UNKNOWN) { // nothing was appended to it in this run, so the ConsumeQueue is up to date
            next[queueId] = queues.next(topic.name(), queueId);
        }
        return next;
    }
}
