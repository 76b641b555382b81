package io.keelmq.store.internal.delivery;

import io.keelmq.commitlog.internal.Flusher;
import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.pending.PendingIndex;
import io.keelmq.store.internal.read.CheckedLogReader;
import io.keelmq.store.internal.read.MessageLookup;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds and reads pending records, and resolves their destination topics. A record is valid until the next read. Not
 * thread-safe: the delivery lock guards the shared reader, and work outside the lock uses a {@link #duplicate}.
 */
public final class PendingReader implements AutoCloseable {
    private final BrokerState state;
    private final MetadataStore metadata;
    private final QueueTable queues;
    private final PendingIndex pendingIndex;
    private final CheckedLogReader log;
    private final MessageLookup lookups;
    private final Flusher flusher;
    private final LogReader reader;
    private final LogReader messageReader;

    public PendingReader(
            BrokerState state,
            MetadataStore metadata,
            QueueTable queues,
            PendingIndex pendingIndex,
            CheckedLogReader log,
            MessageLookup lookups,
            Flusher flusher) {
        this.flusher = flusher;
        this.state = state;
        this.metadata = metadata;
        this.queues = queues;
        this.pendingIndex = pendingIndex;
        this.log = log;
        this.lookups = lookups;
        this.reader = log.newReader();
        this.messageReader = log.newReader();
    }

    /** Returns a reader for the caller alone, who must close it. */
    PendingReader duplicate() {
        return new PendingReader(state, metadata, queues, pendingIndex, log, lookups, flusher);
    }

    /** Returns the pending topic, and creates it on first use. */
    Topic topic() throws IOException {
        Topic topic = metadata.topic(Names.PENDING_TOPIC);
        return topic != null ? topic : metadata.createTopicIfAbsent(PendingRecord.TOPIC);
    }

    @Nullable
    ConsumeQueue queueOf(long pendingId) {
        return queues.find(Names.PENDING_TOPIC, PendingRecord.kindOf(pendingId));
    }

    boolean isOpen(long pendingId) {
        return pendingIndex.isOpen(pendingId);
    }

    boolean hasOpen(int kind) {
        return pendingIndex.count(kind) > 0;
    }

    /** Returns the record, or null if it is damaged or gone. */
    @Nullable
    RecordView read(long pendingId) throws IOException {
        return log.read(reader, queueOf(pendingId), PendingRecord.offsetOf(pendingId))
                ? flushed(reader.record())
                : null;
    }

    /**
     * Flushes a record that replaces another before anything settles it. Otherwise a power loss could lose it but keep
     * its settlement, and the replaced record would be delivered a second time.
     */
    RecordView flushed(RecordView record) throws IOException {
        if (record.link() != RecordLink.NONE) {
            flusher.flushThrough(record.position());
        }
        return record;
    }

    /** Like {@link #read}, for a record whose position is known. */
    @Nullable
    RecordView read(long pendingId, long position) throws IOException {
        RecordView record = reader.record();
        return log.tryRead(reader, position) && PendingRecord.idOf(record) == pendingId
                ? flushed(record)
                : read(pendingId);
    }

    /**
     * Reads a message of any queue, or returns null if it is damaged or gone. The last pending record read stays valid.
     */
    @Nullable
    public RecordView readMessage(String topic, int queueId, long offset) throws IOException {
        return log.read(messageReader, queues.find(topic, queueId), offset) ? messageReader.record() : null;
    }

    /** Returns the message that a lease's record stands for, or null if it was purged or is damaged. */
    @Nullable
    RecordView readLeasedMessage(RecordView record) throws IOException {
        Lease lease = Lease.of(record);
        return record.bodyBytes() > 0
                ? RecordView.of(record.body())
                : readMessage(lease.topic(), lease.queueId(), lease.offset());
    }

    /**
     * Returns the pending id of the newest open record of this kind that has this message id and passes the test, or
     * {@link RecordLink#NO_PENDING_ID}.
     */
    long findOpen(int kind, String id, Predicate<RecordView> test) throws IOException {
        long[] pendingId = {RecordLink.NO_PENDING_ID};
        boolean found = hasOpen(kind)
                && lookups.anyWithId(Names.PENDING_TOPIC, id, 0, record -> {
                    pendingId[0] = PendingRecord.idOf(record);
                    return record.queueId() == kind && pendingIndex.isOpen(pendingId[0]) && test.test(record);
                });
        return found ? pendingId[0] : RecordLink.NO_PENDING_ID;
    }

    /** Returns null if the destination, or a lease's group, has been deleted, even if its name is in use again. */
    @Nullable
    Topic destinationOf(RecordView record) {
        return record.queueId() == PendingRecord.LEASES
                        && state.delivery()
                                .wasGroupDeletedSince(Lease.of(record).group(), record.position())
                ? null
                : topicAsOf(PendingRecord.topicOf(record), record.position());
    }

    /** Returns null if the topic does not exist, or has been deleted since this position. */
    @Nullable
    Topic topicAsOf(String name, long position) {
        Topic topic = state.topic(name); // read first, so that a new topic is not mistaken for the deleted one
        return topic == null || topic.isDeleted() || state.delivery().wasDeletedSince(name, position) ? null : topic;
    }

    /** Returns the record's queue id in its destination, which may have fewer queues by now. */
    static int queueIdIn(Topic destination, RecordView record) {
        return Math.floorMod(
                PendingRecord.queueIdOf(record),
                Math.max(1, destination.config().queues()));
    }

    /** Unpins the log files read so far, which invalidates all views of their records. The reader can be used again. */
    @Override
    public void close() {
        reader.release();
        messageReader.release();
    }
}
