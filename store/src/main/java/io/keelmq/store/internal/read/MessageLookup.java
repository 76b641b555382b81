package io.keelmq.store.internal.read;

import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.indexfile.internal.KeyBatch;
import io.keelmq.indexfile.internal.KeyIndex;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.dispatch.QueueTable;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds messages by key, message id or CommitLog offset. It may block on the disk. */
public final class MessageLookup {
    private final CheckedLogReader log;
    private final QueueTable queues;
    private final KeyIndex index;

    public MessageLookup(CheckedLogReader log, QueueTable queues, KeyIndex index) {
        this.log = log;
        this.queues = queues;
        this.index = index;
    }

    KeySearch searchFor(KeyQuery query) {
        return new KeySearch(query, log, index, record -> queueShowing(record) != null);
    }

    /**
     * Returns the visible message at this position. A body can look like a record, so the ConsumeQueue must confirm it.
     */
    public Optional<byte[]> byPosition(long position) throws IOException {
        try (LogReader reader = log.newReader()) {
            RecordView record = reader.record();
            ConsumeQueue queue = log.tryRead(reader, position) ? queueShowing(record) : null;
            boolean queued =
                    queue != null && queue.read(record.queueOffset(), 1).position(record.queueOffset()) == position;
            return queued ? Optional.of(record.copy()) : Optional.empty();
        }
    }

    /**
     * Tests a topic's messages with this id, newest first and including unflushed ones, until the test returns true.
     */
    public boolean anyWithId(String topic, String id, long fromMillis, Predicate<RecordView> test) throws IOException {
        try (LogReader reader = log.newReader()) {
            RecordView record = reader.record();
            boolean[] found = {false};
            index.find(KeyBatch.hashOfKey(topic, id), fromMillis, Long.MAX_VALUE, position -> {
                if (!log.tryRead(reader, position)) {
                    log.throwIfRepairable(position);
                    return true;
                }
                found[0] = record.topic().equals(topic)
                        && record.storeTimeMillis() >= fromMillis
                        && id.equals(record.properties().value(PropertyName.UNIQ_KEY))
                        && queueHolding(record) != null
                        && test.test(record);
                return !found[0];
            });
            return found[0];
        }
    }

    private @Nullable ConsumeQueue queueHolding(RecordView record) {
        ConsumeQueue queue = queues.find(record.topic(), record.queueId());
        return queue != null && record.position() >= queue.startPosition() && record.queueOffset() >= queue.minOffset()
                ? queue
                : null;
    }

    private @Nullable ConsumeQueue queueShowing(RecordView record) {
        ConsumeQueue queue = queueHolding(record);
        return queue != null && record.queueOffset() < queue.visibleEnd() && !LegacyRetries.isPopRetry(record)
                ? queue
                : null;
    }
}
