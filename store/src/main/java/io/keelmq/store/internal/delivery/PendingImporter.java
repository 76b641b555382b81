package io.keelmq.store.internal.delivery;

import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.rocketmq.RocketMqProgress;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.RequestMode;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Converts the delayed, half and popped messages that RocketMQ left in its system topics into KeelMQ's pending records.
 * A consumer offset in each system queue tracks its progress and advances atomically with each record, so it can be
 * interrupted at any point. Not thread-safe.
 */
public final class PendingImporter {
    private static final Logger LOG = LoggerFactory.getLogger(PendingImporter.class);
    private static final String GROUP = "CID_RMQ_SYS_KEEL_ADOPTION";
    private static final int RECORDS_PER_STEP = 4096;

    private final DeliveryWriter deliveryWriter;
    private final PendingReader pendingReader;
    private final MetadataStore metadata;
    private final BrokerState state;
    private final QueueTable queues;
    private final RocketMqProgress progress;
    private final RocketMqPendingScanner scanner;
    private final ImportMarker marker;
    private volatile @Nullable Deque<ConsumeQueue> sources;
    private long imported;
    private volatile boolean done;

    public PendingImporter(
            DeliveryWriter deliveryWriter,
            PendingReader pendingReader,
            MetadataStore metadata,
            BrokerState state,
            QueueTable queues,
            RocketMqProgress progress,
            RocketMqPendingScanner scanner,
            ImportMarker marker) {
        this.marker = marker;
        this.deliveryWriter = deliveryWriter;
        this.pendingReader = pendingReader;
        this.metadata = metadata;
        this.state = state;
        this.queues = queues;
        this.progress = progress;
        this.scanner = scanner;
    }

    /** Thread-safe. */
    public boolean isDone() {
        return done || unfinished().isEmpty();
    }

    private List<ConsumeQueue> unfinished() {
        return state.topics().stream()
                .map(TopicConfig::name)
                .filter(RocketMqPendingScanner::mayBeIn)
                .flatMap(topic -> queues.of(topic).stream())
                .filter(queue -> reached(queue) < queue.next())
                .toList();
    }

    private static OffsetKey keyOf(ConsumeQueue queue) {
        return new OffsetKey(GROUP, queue.topic(), queue.queueId());
    }

    private long reached(ConsumeQueue queue) {
        return state.offsets().getOrDefault(keyOf(queue), 0L);
    }

    /** Does one step, and returns whether there is more. */
    public boolean importSome() throws IOException {
        return !done && deliveryWriter.runLocked(this::step);
    }

    /**
     * Completes a started import before a clean stop, because RocketMQ's files can mark only all messages as done, or
     * none.
     */
    public void finishIfBegun() throws IOException {
        if (sources != null) {
            finish();
        }
    }

    void finish() throws IOException {
        while (!done) {
            var unused = importSome();
        }
    }

    private boolean step() throws IOException {
        Deque<ConsumeQueue> rest = sources != null ? sources : begin();
        ConsumeQueue queue = rest.peekFirst();
        if (queue == null) {
            marker.markAll();
            done = true;
            scanner.forget();
            if (imported > 0) {
                LOG.info("Imported {} delayed, half or popped message(s) that were pending under RocketMQ", imported);
            }
        } else if (reached(queue) >= queue.next()) {
            rest.removeFirst();
        } else {
            importSomeOf(queue);
        }
        return !done;
    }

    private Deque<ConsumeQueue> begin() throws IOException {
        for (RequestMode mode : progress.requestModes()) {
            if (metadata.requestMode(mode.group(), mode.topic()) == null
                    && metadata.topic(mode.topic()) != null
                    && metadata.group(mode.group()) != null) {
                metadata.putRequestMode(mode);
            }
        }
        List<ConsumeQueue> unfinished = unfinished();
        if (!unfinished.isEmpty()) {
            scanner.collectCancellations(unfinished);
            unfinished.forEach(queue -> deliveryWriter.add(new StateChange.PutOffset(keyOf(queue), reached(queue))));
            var unused = deliveryWriter.writeAndFlush();
        }
        sources = new ArrayDeque<>(unfinished);
        return sources;
    }

    private void importSomeOf(ConsumeQueue queue) throws IOException {
        long reached = reached(queue);
        long offset = Math.min(queue.next(), Math.max(reached, scanner.firstIn(queue)));
        for (long end = Math.min(queue.next(), offset + RECORDS_PER_STEP);
                offset < end && !deliveryWriter.isLarge();
                offset++) {
            RecordView record = pendingReader.readMessage(queue.topic(), queue.queueId(), offset);
            List<RocketMqPendingScanner.Pending> found = record == null ? List.of() : scanner.in(record);
            for (int i = 0; i < found.size(); i++) {
                RocketMqPendingScanner.Pending one = found.get(i);
                Topic destination = metadata.topic(one.topic());
                boolean last = i == found.size() - 1;
                if (last) {
                    PendingRecord.advanceWith(
                            one.message(), new StateChange.AdvanceOffset(keyOf(queue), reached, offset + 1));
                }
                if (destination != null && deliveryWriter.addPending(one.kind(), destination, one.message())) {
                    reached = last ? offset + 1 : reached;
                    imported++;
                } else if (destination != null) {
                    LOG.error("The message at offset {} of {} is too large to be imported", offset, queue);
                }
            }
        }
        deliveryWriter.add(new StateChange.AdvanceOffset(keyOf(queue), reached, offset));
        var unused = deliveryWriter.writeAndFlush();
    }
}
