package io.keelmq.store.internal.state;

import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.config.FlushMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds the topics, consumer groups, offsets and other state that the CommitLog's state changes add up to. The
 * dispatcher updates it, and any thread may read it.
 */
public final class BrokerState implements DispatchHandler {
    private final FlushMode defaultMode;
    private final Predicate<TopicConfig> waitsForFlush;
    private final Map<String, Topic> topics = new ConcurrentHashMap<>();
    private final Map<String, GroupConfig> groups = new ConcurrentHashMap<>();
    private final Map<OffsetKey, Long> offsets = new ConcurrentHashMap<>();
    private final Map<ValueKey, String> values = new ConcurrentHashMap<>();
    private final DeliveryState delivery = new DeliveryState();
    private final SettingsState settings = new SettingsState();
    private final LogHistory history = new LogHistory();
    private final TopicBans bans = new TopicBans();
    private final AtomicLong version = new AtomicLong();
    private volatile long logStart;
    private final AtomicLong queueCount = new AtomicLong();

    public BrokerState(FlushMode defaultMode, List<StateChange> snapshot, long logStart) {
        this(defaultMode, topic -> topic.flushMode().orElse(defaultMode) == FlushMode.SYNC_FLUSH, snapshot, logStart);
    }

    /**
     * Creates the state of a replica, where a message is visible only once committed. Pending records take effect at
     * once, because their results follow them in the log.
     */
    public static BrokerState ofReplica(List<StateChange> snapshot, long logStart) {
        return new BrokerState(
                FlushMode.SYNC_FLUSH, topic -> !topic.name().equals(Names.PENDING_TOPIC), snapshot, logStart);
    }

    private BrokerState(
            FlushMode defaultMode, Predicate<TopicConfig> waitsForFlush, List<StateChange> snapshot, long logStart) {
        this.waitsForFlush = waitsForFlush;
        this.defaultMode = defaultMode;
        this.logStart = logStart;
        snapshot.forEach(change -> apply(change, 0));
    }

    @Override
    public void apply(RecordView message) {
        delivery.apply(message);
        StateChange.AdvanceOffset advance = PendingRecord.advanceOf(message);
        if (advance != null) {
            apply(advance, message.position());
        }
    }

    /**
     * Returns whether the advance applies. An unknown offset was set in an expired file, and a snapshot will follow.
     */
    public boolean allows(StateChange.AdvanceOffset advance) {
        return offsets.getOrDefault(advance.key(), advance.from()) == advance.from();
    }

    @Override
    public void apply(StateChange change, long position) {
        delivery.apply(change, position);
        history.apply(change);
        bans.apply(change);
        if (change instanceof StateChange.PutOffset put) {
            moveOffset(put.key(), put.offset());
        } else if (change instanceof StateChange.AdvanceOffset advance && allows(advance)) {
            moveOffset(advance.key(), advance.to());
        } else if (change instanceof StateChange.StartLeases start && allows(start.advance())) {
            start.blocks()
                    .forEach(block -> delivery.leases().put(start.advance().key(), block, position));
            moveOffset(start.advance().key(), start.advance().to());
        } else if (change instanceof StateChange.DeleteOffset delete) {
            offsets.remove(delete.key());
        } else if (change instanceof StateChange.ExpireLog expire) {
            logStart = Math.max(logStart, expire.position());
        } else if (change instanceof StateChange.PutTopic put) {
            putTopic(put.topic());
        } else if (change instanceof StateChange.DeleteTopic delete) {
            deleteTopic(delete.topic());
        } else if (change instanceof StateChange.PutSetting put) {
            settings.apply(put);
        } else if (change instanceof StateChange.PutValue put) {
            values.compute(put.key(), (key, old) -> put.value().isEmpty() ? null : put.value());
        } else if (change instanceof StateChange.PutGroup put) {
            countIf(!put.group().equals(groups.put(put.group().name(), put.group())));
        } else if (change instanceof StateChange.DeleteGroup delete) {
            countIf(groups.remove(delete.group()) != null);
            offsets.keySet().removeIf(key -> delete.withOffsets() && key.group().equals(delete.group()));
        }
    }

    private void moveOffset(OffsetKey key, long offset) {
        offsets.put(key, offset);
        delivery.offsetMoved(key, offset);
    }

    private void putTopic(TopicConfig config) {
        Topic topic = topics.get(config.name());
        if (topic == null) {
            topics.put(config.name(), new Topic(config, waitsForFlush));
            queueCount.addAndGet(config.queues());
            countIf(true);
        } else if (!topic.config().equals(config)) {
            queueCount.addAndGet(config.queues() - topic.config().queues());
            topic.update(config);
            countIf(true);
        }
    }

    private void deleteTopic(String name) {
        Topic topic = topics.remove(name);
        if (topic != null) {
            topic.markDeleted();
            queueCount.addAndGet(-topic.config().queues());
        }
        offsets.keySet().removeIf(key -> key.topic().equals(name));
        countIf(topic != null);
    }

    private void countIf(boolean changed) {
        version.addAndGet(changed ? 1 : 0);
    }

    public @Nullable Topic topic(String name) {
        return topics.get(name);
    }

    /** The numbers of topics, queues and consumer groups. */
    public record Counts(int topics, long queues, int groups) {}

    public Counts counts() {
        return new Counts(topics.size(), queueCount.get(), groups.size());
    }

    public boolean isSync(String topicName) {
        Topic topic = topics.get(topicName);
        return topic == null ? defaultMode == FlushMode.SYNC_FLUSH : topic.isSync();
    }

    /** Returns the topics, sorted by name. */
    public List<TopicConfig> topics() {
        return topics.values().stream()
                .map(Topic::config)
                .sorted(Comparator.comparing(TopicConfig::name))
                .toList();
    }

    public @Nullable GroupConfig group(String name) {
        return groups.get(name);
    }

    /** Returns the groups, sorted by name. */
    public List<GroupConfig> groups() {
        return groups.values().stream()
                .sorted(Comparator.comparing(GroupConfig::name))
                .toList();
    }

    /** A live, read-only view. */
    public Map<OffsetKey, Long> offsets() {
        return Collections.unmodifiableMap(offsets);
    }

    public TopicBans bans() {
        return bans;
    }

    public SettingsState settings() {
        return settings;
    }

    /** The longest retention that a topic has of its own; zero if none has one. */
    public Duration longestTopicRetention() {
        return topics.values().stream()
                .flatMap(topic -> topic.config().retention().stream())
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    /** Returns the name service's key-value table, live and read-only. */
    public Map<ValueKey, String> values() {
        return Collections.unmodifiableMap(values);
    }

    public DeliveryState delivery() {
        return delivery;
    }

    public LogHistory history() {
        return history;
    }

    /** Grows with each change of a topic or group. */
    public long version() {
        return version.get();
    }

    /** Returns the position before which the log has expired, whether or not its files are deleted yet. */
    public long logStart() {
        return logStart;
    }

    /** Returns the changes that rebuild the current state. */
    public List<StateChange> snapshot() {
        List<StateChange> changes = new ArrayList<>();
        topics().forEach(topic -> changes.add(new StateChange.PutTopic(topic)));
        groups().forEach(group -> changes.add(new StateChange.PutGroup(group)));
        offsets.forEach((key, offset) -> changes.add(new StateChange.PutOffset(key, offset)));
        values.forEach((key, value) -> changes.add(new StateChange.PutValue(key, value)));
        delivery.addSnapshotTo(changes);
        changes.addAll(settings.all().values());
        history.addSnapshotTo(changes);
        changes.addAll(bans.all());
        return changes;
    }
}
