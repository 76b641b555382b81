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
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Runs delivery operations (pop, ack, retry, commit, timer) one at a time under the <i>delivery lock</i>, and writes
 * their records to the CommitLog. Each operation sees the result of all earlier ones, so nothing is decided twice. Each
 * outcome is a single record, so it is atomic in a crash.
 */
public final class DeliveryWriter {
    /** The lock is fair, so that a million due timers do not starve commits and pops. */
    private final ReentrantLock lock = new ReentrantLock(true);

    private final Appender appender;
    private final StateWriter writer;
    private final Dispatcher dispatcher;
    private final Flusher flusher;
    private final StoreHealth health;
    private final PendingReader pendingReader;
    private final AppendBatch batch;
    private final List<StateChange> changes = new ArrayList<>();
    private final IdentityHashMap<StateChange, Topic> topicsOfChanges = new IdentityHashMap<>(1);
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

    /**
     * Runs an operation under the delivery lock. Only that operation may call the other methods. What it adds but does
     * not write is dropped.
     */
    public <T> T runLocked(BlockingExecutor.Call<T> work) throws IOException {
        lock.lock();
        try {
            dispatcher.catchUp();
            return work.run();
        } finally {
            reset();
            pendingReader.close();
            lock.unlock();
        }
    }

    /** Makes the results of all earlier operations and sends readable, for work that reads before it takes the lock. */
    void catchUp() throws IOException {
        dispatcher.catchUp();
    }

    /** Throws while sends are refused. For operations that grow the log and can wait. */
    void requireSpace() throws IOException {
        Refusal refusal = health.refusal();
        if (refusal != null) {
            throw new IOException(refusal.message());
        }
    }

    /** Adds a message to the next write. Returns false, and adds nothing, if it is too large for a record. */
    boolean add(Topic topic, int queueId, MessageDraft message) {
        return add(topic, queueId, topic, message);
    }

    /** Like {@link #add}, for a message that {@link PendingRecord#makePending} has prepared. */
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

    /** Adds a state change, which is written after the messages. */
    public void add(StateChange change) {
        changes.add(change);
    }

    /** Adds a state change that is left out if the topic has been deleted by the time of the write. */
    void add(Topic topic, StateChange change) {
        changes.add(change);
        topicsOfChanges.put(change, topic);
        matchDurabilityOf(topic);
    }

    /** Makes the next write wait for an fsync if this topic's messages do. */
    void matchDurabilityOf(@Nullable Topic topic) {
        needsFlush |= topic != null && topic.isSync();
    }

    /** The size of the records that have been added and not written. */
    int addedBytes() {
        return batch.bytes();
    }

    /** Returns whether enough has been added that it should be written now. */
    public boolean isLarge() {
        return batch.bytes() >= 512 << 10 || batch.requests() + changes.size() >= 256;
    }

    /**
     * The result of a write.
     *
     * @param locations where the records were stored, up to the first whose topic has just been deleted
     * @param durable completes when the write may be acknowledged
     */
    public record Written(List<Location> locations, CompletableFuture<Void> durable) {}

    public record Location(long offset, long position) {}

    /** Writes what was added, and returns once it is dispatched. */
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
                durable = CompletableFuture.allOf(durable, writer.append(this::changesToWrite, false));
            }
            return new Written(locations, needsFlush ? flusher.whenFlushed() : durable);
        } finally {
            reset();
        }
    }

    /** Runs while no topic can be deleted. */
    private List<StateChange> changesToWrite() {
        changes.removeIf(change -> topicsOfChanges.containsKey(change)
                && topicsOfChanges.get(change).isDeleted());
        return changes;
    }

    /** Writes and flushes, for records that must not be lost in a power loss while later records survive. */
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
        topicsOfChanges.clear();
        needsFlush = false;
    }
}
