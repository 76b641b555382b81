package io.keelmq.store.internal.append;

import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.state.Topic;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * The first step of appending: gives records their positions, queue offsets and checksums. It touches no file, and all
 * that it knows can be dropped and learnt again from the views. Guarded by the appender's lock.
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

    /** Takes back the offsets of a request that could not be written. Later requests go first. */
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
        if (next[queueId] == UNKNOWN) { // so none of its messages is on the way to the views
            next[queueId] = queues.next(topic.name(), queueId);
        }
        return next;
    }
}
