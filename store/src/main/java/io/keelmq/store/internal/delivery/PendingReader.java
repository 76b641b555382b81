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
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds and reads the records that wait. Only within a decision; a record is valid until the next read. */
public final class PendingReader {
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

    /** Their topic, which the first of them creates. */
    Topic topic() throws IOException {
        Topic topic = state.topic(Names.PENDING_TOPIC);
        return topic != null ? topic : metadata.createTopicIfAbsent(PendingRecord.TOPIC);
    }

    @Nullable
    ConsumeQueue queueOf(long pendingId) {
        return queues.find(Names.PENDING_TOPIC, PendingRecord.kindOf(pendingId));
    }

    boolean isOpen(long pendingId) {
        return pendingIndex.isOpen(pendingId);
    }

    /** Null if the record is damaged or gone. */
    @Nullable
    RecordView read(long pendingId) throws IOException {
        return log.read(reader, queueOf(pendingId), PendingRecord.offsetOf(pendingId))
                ? flushed(reader.record())
                : null;
    }

    /**
     * If a power cut took a record that has replaced another and left the one that settles it, its predecessor would
     * wait again, and be delivered a second time.
     */
    private RecordView flushed(RecordView record) throws IOException {
        if (record.link() != RecordLink.NONE) {
            flusher.flushThrough(record.position());
        }
        return record;
    }

    /** As {@link #read}, for a ticket whose position is known. */
    @Nullable
    RecordView read(long pendingId, long position) throws IOException {
        RecordView record = reader.record();
        return log.tryRead(reader, position) && PendingRecord.idOf(record) == pendingId
                ? flushed(record)
                : read(pendingId);
    }

    /** A message of any queue; the waiting record that was read last stays valid. Null if it is damaged or gone. */
    @Nullable
    public RecordView readMessage(String topic, int queueId, long offset) throws IOException {
        return log.read(messageReader, queues.find(topic, queueId), offset) ? messageReader.record() : null;
    }

    /** The newest open ticket of this kind whose record has this id and passes the test; else {@link RecordLink#NO_PENDING_ID}. */
    long findOpen(int kind, String id, Predicate<RecordView> test) throws IOException {
        long[] pendingId = {RecordLink.NO_PENDING_ID};
        boolean found = pendingIndex.count(kind) > 0
                && lookups.anyWithId(Names.PENDING_TOPIC, id, 0, record -> {
                    pendingId[0] = PendingRecord.idOf(record);
                    return record.queueId() == kind && pendingIndex.isOpen(pendingId[0]) && test.test(record);
                });
        return found ? pendingId[0] : RecordLink.NO_PENDING_ID;
    }

    /** Null if the topic, or the group of a lease, has been deleted, even if there is a new one of its name. */
    @Nullable
    Topic destinationOf(RecordView record) {
        return record.queueId() == PendingRecord.LEASES
                        && state.delivery()
                                .wasGroupDeletedSince(Lease.of(record).group(), record.position())
                ? null
                : topicAsOf(PendingRecord.topicOf(record), record.position());
    }

    /** Null if there is none, or if it has been deleted since this position. */
    @Nullable
    Topic topicAsOf(String name, long position) {
        Topic topic = state.topic(name); // first: a new topic must not be taken for the old one
        return topic == null || topic.isDeleted() || state.delivery().wasDeletedSince(name, position) ? null : topic;
    }

    /** The topic may have lost queues meanwhile. */
    static int queueIdIn(Topic destination, RecordView record) {
        return Math.floorMod(
                PendingRecord.queueIdOf(record),
                Math.max(1, destination.config().queues()));
    }

    void release() {
        reader.release();
        messageReader.release();
    }
}
