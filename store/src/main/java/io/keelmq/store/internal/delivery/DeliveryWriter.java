package io.keelmq.store.internal.delivery;

import io.keelmq.commitlog.internal.Flusher;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.RecordWriter;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.append.Appender;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.metadata.StateWriter;
import io.keelmq.store.internal.read.BlockingExecutor;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.support.Refusal;
import io.keelmq.store.internal.support.StoreHealth;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Takes decisions one at a time. Each sees the outcome of all before it, so none is taken twice; and each is a single
 * record, so a crash leaves it taken or not.
 */
public final class DeliveryWriter {
    /** Fair, so that a million due timers leave room for commits and pops. */
    private final ReentrantLock lock = new ReentrantLock(true);

    private final Appender appender;
    private final StateWriter writer;
    private final Dispatcher dispatcher;
    private final Flusher flusher;
    private final StoreHealth health;
    private final PendingReader pendingReader;
    private final AppendBatch batch;
    private final List<StateChange> changes = new ArrayList<>();
    private boolean needsFlush;

    public DeliveryWriter(
            Appender appender,
            StateWriter writer,
            Dispatcher dispatcher,
            Flusher flusher,
            StoreHealth health,
            PendingReader pendingReader) {
        this.appender = appender;
        this.writer = writer;
        this.dispatcher = dispatcher;
        this.flusher = flusher;
        this.health = health;
        this.pendingReader = pendingReader;
        this.batch = appender.newInternalBatch();
    }

    /** All other methods are for the work only. What it has added and not written is dropped. */
    public <T> T runLocked(BlockingExecutor.Call<T> work) throws IOException {
        lock.lock();
        try {
            dispatcher.catchUp();
            return work.run();
        } finally {
            reset();
            pendingReader.release();
            lock.unlock();
        }
    }

    /** For work that adds to the log without need: it waits while producers are refused. */
    void requireSpace() throws IOException {
        Refusal refusal = health.refusal();
        if (refusal != null) {
            throw new IOException(refusal.message());
        }
    }

    /** False, with nothing added, if the message is too large for a record. */
    boolean add(Topic topic, int queueId, MessageDraft message) {
        return add(topic, queueId, topic, message);
    }

    /** As {@link #add}, for a message that {@link Waiting#park} has prepared. */
    public boolean addPending(int kind, Topic destination, MessageDraft message) throws IOException {
        return add(pendingReader.topic(), kind, destination, message);
    }

    private boolean add(Topic topic, int queueId, Topic destination, MessageDraft message) {
        if (!MessageProperties.dropOptionalToFit(message.properties(), RecordWriter.MAX_PROPERTIES_BYTES)) {
            return false;
        }
        int before = batch.bytes();
        batch.begin(topic, queueId, destination);
        batch.add(message);
        boolean fits = appender.fits(batch.bytes() - before);
        if (!fits) {
            batch.abandon();
        }
        return fits;
    }

    /** Changes follow the records. */
    public void add(StateChange change) {
        changes.add(change);
    }

    /** Makes the next write as durable as this topic's messages. */
    void matchDurabilityOf(@Nullable Topic topic) {
        needsFlush |= topic != null && topic.isSync();
    }

    /** The size of the records that have been added and not written. */
    int addedBytes() {
        return batch.bytes();
    }

    /** Whether it is time to write. */
    public boolean isLarge() {
        return batch.bytes() >= 512 << 10 || batch.requests() + changes.size() >= 256;
    }

    /**
     * The outcome of a write.
     *
     * @param locations of the records, but for those from the first on whose topic has just been deleted
     * @param durable completes when it may be acknowledged
     */
    public record Written(List<Location> locations, CompletableFuture<Void> durable) {}

    public record Location(long offset, long position) {}

    /** Returns once all that was added is in the views. */
    public Written write() throws IOException {
        try {
            CompletableFuture<Void> durable = batch.requests() > 0 ? writer.appendRecords(batch) : done();
            List<Location> locations = new ArrayList<>();
            for (int i = 0; i < batch.requests(); i++) {
                Refusal refusal = batch.refusal(i);
                if (refusal != null && refusal.reason() != Refusal.Reason.NO_SUCH_TOPIC) {
                    throw new IOException(refusal.message());
                }
                if (refusal == null && locations.size() == i) {
                    locations.add(new Location(batch.queueOffset(i), batch.position(i, 0)));
                }
            }
            if (!changes.isEmpty()) {
                durable = CompletableFuture.allOf(durable, writer.append(() -> changes, false));
            }
            return new Written(locations, needsFlush ? flusher.whenFlushed() : durable);
        } finally {
            reset();
        }
    }

    /** For records that what follows must not outlive in a power cut. */
    public Written writeAndFlush() throws IOException {
        try {
            return write();
        } finally {
            flusher.flush();
        }
    }

    static CompletableFuture<Void> done() {
        return CompletableFuture.completedFuture(null);
    }

    private void reset() {
        batch.clear();
        changes.clear();
        needsFlush = false;
    }
}
