package io.keelmq.core.internal.stats;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.OffsetKey;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Measures how fast each topic is written and consumed, and how long a group's offset has stood still. It samples the
 * queues' ends and the groups' offsets, so sends and pulls pay nothing for it. Thread-safe.
 */
public final class TopicRates {
    private record GroupTopic(String group, String topic) {}

    private record Stall(long offset, long sinceNanos) {}

    private final MetadataStore metadata;
    private final MessageReader reader;
    private final ConsumerOffsets offsets;
    private final Time time;
    private final Map<String, WindowedCounter> written = new HashMap<>();
    private final Map<GroupTopic, WindowedCounter> consumed = new HashMap<>();
    private Map<OffsetKey, Stall> stalls = Map.of();
    private long sampledNanos;
    private boolean sampled;

    public TopicRates(MetadataStore metadata, MessageReader reader, ConsumerOffsets offsets, Time time) {
        this.metadata = metadata;
        this.reader = reader;
        this.offsets = offsets;
        this.time = time;
    }

    public synchronized void sample() {
        long nowNanos = time.monotonicNanos();
        Map<String, Long> ends = new HashMap<>();
        metadata.topics().forEach(topic -> ends.put(topic.name(), reader.totalMessages(topic.name())));
        Map<GroupTopic, Long> sums = new HashMap<>();
        Map<OffsetKey, Stall> stalled = new HashMap<>();
        offsets.all().forEach((key, offset) -> {
            sums.merge(new GroupTopic(key.group(), key.topic()), offset, Long::sum);
            if (offset < reader.maxOffset(key.topic(), key.queueId())) {
                Stall before = stalls.get(key);
                stalled.put(key, before != null && before.offset() == offset ? before : new Stall(offset, nowNanos));
            }
        });
        update(written, ends, nowNanos);
        update(consumed, sums, nowNanos);
        stalls = stalled;
        sampledNanos = nowNanos;
        sampled = true;
    }

    /** Totals in the first sample date from before the start. A total that appears later has grown from zero. */
    private <K> void update(Map<K, WindowedCounter> counters, Map<K, Long> totals, long nowNanos) {
        counters.keySet().retainAll(totals.keySet());
        totals.forEach((name, total) -> counters.computeIfAbsent(
                        name,
                        first -> sampled ? new WindowedCounter(0, sampledNanos) : new WindowedCounter(total, nowNanos))
                .update(total, nowNanos));
    }

    public synchronized Optional<WindowedCounter> ofTopic(String topic) {
        return Optional.ofNullable(written.get(topic));
    }

    public synchronized Optional<WindowedCounter> ofGroup(String topic, String group) {
        return Optional.ofNullable(consumed.get(new GroupTopic(group, topic)));
    }

    public double writtenPerSecond(String topic) {
        return perSecond(ofTopic(topic));
    }

    public double consumedPerSecond(String topic, String group) {
        return perSecond(ofGroup(topic, group));
    }

    private static double perSecond(Optional<WindowedCounter> counter) {
        return counter.map(known -> known.over(WindowedCounter.Window.MINUTE).perSecond())
                .orElse(0.0);
    }

    /** How long the offset has stood still while unread messages follow it. */
    public synchronized Duration stallOf(OffsetKey key) {
        Stall stall = stalls.get(key);
        return stall == null ? Duration.ZERO : Duration.ofNanos(sampledNanos - stall.sinceNanos());
    }
}
