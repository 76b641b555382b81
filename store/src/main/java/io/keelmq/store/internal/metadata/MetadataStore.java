package io.keelmq.store.internal.metadata;

import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.RequestMode;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicBans;
import io.keelmq.store.internal.state.TopicConfig;
import io.keelmq.store.internal.state.ValueKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Creates, reads and deletes topics and consumer groups, and the other metadata in the broker state. Reads never block.
 * A write blocks until it is on disk, whatever the flush mode, so it must not run on an event loop. A write that
 * changes nothing is skipped.
 */
public final class MetadataStore {
    private final BrokerState state;
    private final StateWriter writer;
    private final ConsumerOffsets offsets;
    private final QueueTable queues;

    /**
     * New topics that stay hidden until their record is flushed. Otherwise a power loss could keep a message and lose
     * its topic's settings. The value tells one creation from the next of the same name.
     */
    private final Map<String, Object> notYetDurable = new ConcurrentHashMap<>();

    private final AtomicLong durableCreations = new AtomicLong();

    public MetadataStore(BrokerState state, StateWriter writer, ConsumerOffsets offsets, QueueTable queues) {
        this.queues = queues;
        this.state = state;
        this.writer = writer;
        this.offsets = offsets;
    }

    public @Nullable Topic topic(String name) {
        Topic topic = state.topic(name); // read first, because a topic enters the map before it enters the state
        return notYetDurable.containsKey(name) ? null : topic;
    }

    public List<TopicConfig> topics() {
        List<TopicConfig> all = state.topics();
        return notYetDurable.isEmpty()
                ? all
                : all.stream()
                        .filter(topic -> !notYetDurable.containsKey(topic.name()))
                        .toList();
    }

    /**
     * Returns the ids, ascending, of the queues beyond {@code readQueues} that hold messages. Routes do not list them.
     */
    public List<Integer> unlistedQueues(TopicConfig topic) {
        List<Integer> ids = new ArrayList<>();
        for (ConsumeQueue queue : queues.of(topic.name())) {
            if (queue.queueId() >= topic.readQueues() && queue.next() > queue.minOffset()) {
                ids.add(queue.queueId());
            }
        }
        return ids;
    }

    /** Whether the queue has ever had a message, whatever the topic's queue counts are now. */
    public boolean wasUsed(String topic, int queueId) {
        return queues.next(topic, queueId) > 0;
    }

    public @Nullable GroupConfig group(String name) {
        return state.group(name);
    }

    public List<GroupConfig> groups() {
        return state.groups();
    }

    public BrokerState.Counts counts() {
        return state.counts();
    }

    /** Grows with each change of a topic or group. */
    public long version() {
        return state.version() + durableCreations.get();
    }

    public void putTopic(TopicConfig config) throws IOException {
        putUnless(config, present -> present.config().equals(config));
    }

    public Topic createTopicIfAbsent(TopicConfig config) throws IOException {
        Topic topic;
        do {
            putUnless(config, present -> true);
            topic = topic(config.name());
        } while (topic == null); // another thread deleted it at once
        return topic;
    }

    private void putUnless(TopicConfig config, Predicate<Topic> suffices) throws IOException {
        String name = config.name();
        AtomicReference<@Nullable Object> creation = new AtomicReference<>();
        try {
            writer.commitConcurrently(() -> {
                Topic present = state.topic(name);
                if (present == null) {
                    notYetDurable.put(name, new Object());
                }
                creation.set(notYetDurable.get(name));
                return present != null && suffices.test(present) ? List.of() : List.of(putOf(config));
            });
        } finally {
            if (creation.get() != null && notYetDurable.remove(name, creation.get())) {
                durableCreations.incrementAndGet();
            }
        }
    }

    private static StateChange putOf(GroupConfig group) {
        Names.storedGroupProblem(group.name()).ifPresent(problem -> {
            throw new IllegalArgumentException(problem);
        });
        return new StateChange.PutGroup(group);
    }

    private static StateChange putOf(TopicConfig config) {
        if (config.name().equals(Names.STATE_TOPIC)) {
            throw new IllegalArgumentException(Names.STATE_TOPIC + " is the store's own topic");
        }
        return new StateChange.PutTopic(config);
    }

    /**
     * Deletes a topic with its messages, consumer offsets and POP retries. A new topic of that name inherits nothing.
     */
    public void deleteTopic(String name) throws IOException {
        deleteOne(name);
        deletePopRetries(retries -> retries.topic().equals(name));
    }

    private void deletePopRetries(Predicate<Names.PopRetryName> which) throws IOException {
        for (TopicConfig topic : state.topics()) {
            if (Names.parsePopRetryTopic(topic.name()).filter(which).isPresent()) {
                deleteOne(topic.name());
            }
        }
    }

    private void deleteOne(String name) throws IOException {
        writer.deleteTopic(name, () -> offsets.dropUnwritten(key -> key.topic().equals(name)));
    }

    /** Makes all current messages unreadable. Offsets keep counting, and the space is freed as log files expire. */
    public void purgeTopic(String name) throws IOException {
        writer.purge(name);
    }

    public void putGroup(GroupConfig group) throws IOException {
        writer.commitConcurrently(() -> group.equals(state.group(group.name())) ? List.of() : List.of(putOf(group)));
    }

    public GroupConfig createGroupIfAbsent(GroupConfig group) throws IOException {
        writer.commitConcurrently(() -> state.group(group.name()) != null ? List.of() : List.of(putOf(group)));
        return Objects.requireNonNullElse(state.group(group.name()), group);
    }

    public TopicBans bans() {
        return state.bans();
    }

    public void putBan(String group, String topic, boolean banned) throws IOException {
        writer.commitConcurrently(() -> banned == bans().isBanned(group, topic)
                ? List.of()
                : List.of(new StateChange.PutTopicBan(group, topic, banned)));
    }

    /** Returns the name service's key-value table. */
    public Map<ValueKey, String> values() {
        return state.values();
    }

    /** An empty value deletes the entry. */
    public void putValue(ValueKey key, String value) throws IOException {
        writer.commitConcurrently(() -> value.equals(values().getOrDefault(key, ""))
                ? List.of()
                : List.of(new StateChange.PutValue(key, value)));
    }

    /** Null unless one has been set. */
    public @Nullable RequestMode requestMode(String group, String topic) {
        return state.delivery().requestMode(group, topic);
    }

    public void putRequestMode(RequestMode mode) throws IOException {
        writer.commitConcurrently(() -> mode.equals(requestMode(mode.group(), mode.topic()))
                ? List.of()
                : List.of(new StateChange.PutRequestMode(mode)));
    }

    /**
     * Returns the client that holds each queue lock for ordered consumption, as the replica set's last leader recorded
     * it.
     */
    public Map<OffsetKey, String> locks() {
        return state.delivery().locks();
    }

    /** An empty client id frees the lock. */
    public void putLocks(Map<OffsetKey, String> holders) throws IOException {
        writer.commitConcurrently(() -> holders.entrySet().stream()
                .filter(lock -> !lock.getValue().equals(locks().getOrDefault(lock.getKey(), "")))
                .<StateChange>map(lock -> new StateChange.PutLock(lock.getKey(), lock.getValue()))
                .toList());
    }

    /** Deletes a group. With its offsets, its POP retries and leases are deleted too. */
    public void deleteGroup(String name, boolean withOffsets) throws IOException {
        writer.commitThen(
                () -> state.group(name) != null || withOffsets
                        ? List.of(new StateChange.DeleteGroup(name, withOffsets))
                        : List.of(),
                () -> offsets.dropUnwritten(key -> withOffsets && key.group().equals(name)));
        if (withOffsets) {
            deletePopRetries(retries -> retries.group().equals(name));
        }
    }
}
