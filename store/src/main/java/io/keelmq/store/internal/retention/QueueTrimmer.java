package io.keelmq.store.internal.retention;

import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.consumequeue.internal.DamagedQueueException;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.metadata.StateWriter;
import io.keelmq.store.internal.read.TimeSearch;
import io.keelmq.store.internal.repair.RepairService;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.QueueKey;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.support.StoreCounters;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Computes each queue's new minimum offset when old messages expire, and reports the consumer groups that had not read
 * them.
 */
public final class QueueTrimmer {
    private static final Logger LOG = LoggerFactory.getLogger(QueueTrimmer.class);

    private interface Search {
        long newMinOffset(ConsumeQueue queue) throws IOException;
    }

    /** A queue's old and new minimum offset. */
    record Trim(ConsumeQueue queue, long from, long to) {}

    private final BrokerState state;
    private final QueueTable queues;
    private final TimeSearch times;
    private final RepairService repairService;
    private final StoreCounters counters;
    private boolean skippedDamaged;

    public QueueTrimmer(
            BrokerState state,
            QueueTable queues,
            TimeSearch times,
            RepairService repairService,
            StoreCounters counters) {
        this.state = state;
        this.queues = queues;
        this.times = times;
        this.repairService = repairService;
        this.counters = counters;
    }

    /** Returns whether {@link #below} had to skip a damaged queue. */
    boolean skippedDamaged() {
        return skippedDamaged;
    }

    List<Trim> below(long position) throws IOException {
        skippedDamaged = false;
        return search(queues.all(), queue -> queue.offsetAtPosition(position));
    }

    /** For the topics that have a retention of their own. */
    List<Trim> byTopicAge(long nowMillis) throws IOException {
        List<Trim> trims = new ArrayList<>();
        for (TopicConfig topic : state.topics()) {
            Duration age = topic.retention().orElse(null);
            if (age != null) {
                trims.addAll(search(
                        queues.of(topic.name()), queue -> times.firstAtOrAfter(queue, nowMillis - age.toMillis())));
            }
        }
        return trims;
    }

    private List<Trim> search(List<ConsumeQueue> among, Search search) throws IOException {
        List<Trim> trims = new ArrayList<>();
        for (ConsumeQueue queue : among) {
            try {
                long minOffset = queue.minOffset();
                long newMinOffset = search.newMinOffset(queue);
                if (newMinOffset > minOffset) {
                    trims.add(new Trim(queue, minOffset, newMinOffset));
                }
            } catch (DamagedQueueException e) {
                // Do not wait for the repair: on a full disk it needs the space that this pass is about to free.
                var unused = repairService.repairFor(e);
                skippedDamaged = true;
            }
        }
        return trims;
    }

    /** Call only while no other change can be made, or a trim might hit a new topic of the same name. */
    static List<StateChange> changesOf(List<Trim> trims) {
        return trims.stream()
                .filter(trim -> !trim.queue().isDeleted())
                .map(trim -> StateWriter.raiseMinOffset(trim.queue(), trim.to()))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    void reportUnread(List<Trim> trims) {
        Map<QueueKey, Trim> byQueue = new HashMap<>();
        trims.forEach(trim ->
                byQueue.put(new QueueKey(trim.queue().topic(), trim.queue().queueId()), trim));
        Map<String, Map<String, Long>> lost = new TreeMap<>();
        state.offsets().forEach((key, offset) -> {
            Trim trim = byQueue.get(new QueueKey(key.topic(), key.queueId()));
            if (trim != null && offset < trim.to()) {
                lost.computeIfAbsent(key.group(), group -> new TreeMap<>())
                        .merge(key.topic(), trim.to() - Math.max(offset, trim.from()), Long::sum);
            }
        });
        lost.forEach((group, topics) -> topics.forEach((topic, messages) -> {
            long total = counters.addExpiredUnread(group, messages);
            LOG.warn(
                    "{} message(s) of topic {} expired before group {} consumed them; {} for it in this run",
                    messages,
                    topic,
                    group,
                    total);
        }));
    }
}
