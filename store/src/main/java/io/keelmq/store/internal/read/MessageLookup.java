package io.keelmq.store.internal.read;

import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.indexfile.internal.IndexFile;
import io.keelmq.indexfile.internal.IndexState;
import io.keelmq.indexfile.internal.KeyBatch;
import io.keelmq.indexfile.internal.KeyIndex;
import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.dispatch.QueueTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds messages by key, message id or CommitLog offset. It may block on the disk. */
public final class MessageLookup {
    /** With one more message of the largest size, a response still fits in a frame. */
    private static final int MAX_RESULT_BYTES = 8 << 20;

    private final CheckedLogReader log;
    private final QueueTable queues;
    private final KeyIndex index;

    public MessageLookup(CheckedLogReader log, QueueTable queues, KeyIndex index) {
        this.log = log;
        this.queues = queues;
        this.index = index;
    }

    KeyResult byKey(KeyQuery query) throws IOException {
        int hash =
                switch (query.kind()) {
                    case KEY, UNIQUE_KEY -> KeyBatch.hashOfKey(query.topic(), query.key());
                    case TAG -> KeyBatch.hashOfTag(query.topic(), query.key());
                    case BINARY_KEY -> KeyBatch.hashOfBinaryKey(query.topic(), query.key());
                };
        try (LogReader reader = log.newReader()) {
            Matches matches = new Matches(query, reader);
            index.find(hash, query.fromMillis(), query.toMillis(), matches);
            List<IndexFile> files = index.files();
            IndexState newest =
                    files.isEmpty() ? null : files.get(files.size() - 1).state();
            return new KeyResult(
                    matches.records,
                    matches.truncated,
                    newest == null ? 0 : newest.lastTimeMillis(),
                    newest == null ? 0 : newest.lastPosition());
        }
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

    private final class Matches implements IndexFile.Candidates {
        private final KeyQuery query;
        private final LogReader reader;
        private final List<byte[]> records = new ArrayList<>();
        private long lastPosition = Long.MAX_VALUE;
        private long bytes;
        private boolean truncated;

        Matches(KeyQuery query, LogReader reader) {
            this.query = query;
            this.reader = reader;
        }

        @Override
        public boolean offer(long position) throws IOException {
            if (position >= lastPosition) {
                return true;
            }
            lastPosition = position;
            reader.release();
            RecordView record = reader.record();
            if (!log.tryRead(reader, position)) {
                log.reportUnlessExpired(position, "a record found by key");
            } else if (matches(record) && queueShowing(record) != null) {
                truncated = records.size() >= query.maxMessages()
                        || (bytes > 0 && bytes + record.size() > MAX_RESULT_BYTES);
                if (!truncated) {
                    records.add(record.copy());
                    bytes += record.size();
                }
            }
            return !truncated;
        }

        private boolean matches(RecordView record) {
            if (!record.topic().equals(query.topic())
                    || record.storeTimeMillis() < query.fromMillis()
                    || record.storeTimeMillis() > query.toMillis()) {
                return false;
            }
            PropertyBuffer properties = record.properties();
            boolean isUniqueKey = query.key().equals(properties.value(PropertyName.UNIQ_KEY));
            String keys = properties.value(PropertyName.KEYS);
            return switch (query.kind()) {
                case KEY ->
                    isUniqueKey || (keys != null && List.of(keys.split(" ", -1)).contains(query.key()));
                case UNIQUE_KEY -> isUniqueKey;
                case BINARY_KEY -> query.key().equals(properties.value(PropertyName.BINARY_KEY));
                case TAG -> query.key().equals(properties.value(PropertyName.TAGS));
            };
        }
    }
}
