package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.metadata.StateWriter;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.read.PullQuery;
import io.keelmq.store.internal.read.PullResult;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.ResetFence;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads messages for POP requests, and initializes and reads the consumer offsets that they start from. It may wait for
 * the disk, so pops call it without the delivery lock.
 */
public record PopReader(
        MessageReader reader,
        ConsumerOffsets offsets,
        StateWriter writer,
        DeliveryWriter deliveryWriter,
        DeadLetterWriter deadLetters) {

    /** The records read, and the offset at which the group continues. */
    record Found(List<RecordView> records, long next) {}

    /** Gives a new group its offsets in all queues at once, so that a queue without an offset is known to be newer. */
    void begin(PopQuery query, Topic topic) throws IOException {
        if (offsets.written(new OffsetKey(query.group(), topic.name(), 0)) != null) {
            return;
        }
        List<StateChange.PutOffset> changes = new ArrayList<>();
        for (int id = topic.config().readQueues() - 1; id >= 0; id--) {
            OffsetKey key = new OffsetKey(query.group(), topic.name(), id);
            long minOffset = reader.minOffset(topic.name(), id);
            boolean fromStart = query.fromStart() || reader.startIsRecent(topic.name(), id);
            if (offsets.written(key) == null) { // like RocketMQ, a group that starts at the end gets the last message
                changes.add(new StateChange.PutOffset(key, fromStart ? minOffset : Math.max(minOffset, end(key) - 1)));
            }
        }
        putIfAbsent(topic, changes);
    }

    /** Checks again while no other change can be made, because a reset may have set an offset meanwhile. */
    private void putIfAbsent(Topic topic, List<StateChange.PutOffset> puts) throws IOException {
        writer.commitConcurrently(() -> topic.isDeleted()
                ? List.of()
                : puts.stream()
                        .filter(put -> offsets.committed(
                                        put.key().group(),
                                        put.key().topic(),
                                        put.key().queueId())
                                .isEmpty())
                        .map(StateChange.class::cast)
                        .toList());
    }

    /** Releases the reset fence, because a pop starts at the stored offset and so has seen the reset. */
    void releaseReset(OffsetKey key) {
        ResetFence fence = offsets.resetFence(key);
        if (fence != null) {
            offsets.releaseFence(key, fence);
        }
    }

    long offsetOf(OffsetKey key) throws IOException {
        Long offset = offsets.written(key);
        return offset == null ? 0 : offset;
    }

    /** Stores offset 0 if there is none. Recovery can detect a lost earlier lease only if the offset is known. */
    void requireOffset(OffsetKey key, Topic topic) throws IOException {
        if (offsets.written(key) == null) {
            putIfAbsent(topic, List.of(new StateChange.PutOffset(key, 0)));
        }
    }

    long end(OffsetKey key) {
        return reader.maxOffset(key.topic(), key.queueId());
    }

    /**
     * Reads messages. Those that it skips but the group must not lose are dead-lettered or forwarded before it returns.
     */
    Found read(PopOperation pop, OffsetKey key, long from, int maxMessages, ReadFilter selector) throws IOException {
        PullQuery query = new PullQuery(key.topic(), key.queueId(), from, maxMessages, pop.bytesLeft(), selector);
        try (PullResult result = reader.pullNow(query)) {
            pop.reserve(result.bytes());
            if (!result.skipped().isEmpty()) {
                pop.await(deliveryWriter.runLocked(() -> deadLetters.addAll(key.group(), result.skipped())));
                writer.flushAndDispatch(); // a power loss must not lose the copies and keep the new offset
            }
            if (result.status() == PullResult.Status.BLOCKED) {
                pop.leaveToOtherMembers(result.maxOffset() - result.nextOffset());
            }
            return new Found(copyRecords(result), result.nextOffset());
        }
    }

    private static List<RecordView> copyRecords(PullResult result) {
        ByteBuffer copy = ByteBuffer.allocate(result.bytes());
        result.records().forEach(copy::put);
        List<RecordView> records = new ArrayList<>(result.messages());
        RecordView record = new RecordView();
        for (int at = 0; record.wrap(copy, at, copy.capacity()); at = record.end()) {
            records.add(record.duplicate());
        }
        return records;
    }
}
