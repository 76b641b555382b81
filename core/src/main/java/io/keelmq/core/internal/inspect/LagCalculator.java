package io.keelmq.core.internal.inspect;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.core.internal.groups.GroupMembers;
import io.keelmq.core.internal.groups.GroupRegistry;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.TopicConfig;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Computes how far consumer groups lag behind their queues, in messages and in time. */
public record LagCalculator(
        TopicRegistry topics,
        GroupMembers members,
        MessageReader reader,
        ConsumerOffsets offsets,
        DeliveryService delivery,
        StoreMonitor store,
        Time time) {
    private static final Duration TIME_FOR_AGES = Duration.ofSeconds(1);

    /** Whether the group is one that RocketMQ's broker or tools use internally. */
    public static boolean isSystemGroup(String group) {
        return group.startsWith("CID_RMQ_SYS_")
                || group.startsWith("CID_ONS")
                || List.of(GroupRegistry.TOOLS_GROUP, "FILTERSRV_CONSUMER", "SELF_TEST_C_GROUP", "CID_SYS_RMQ_TRANS")
                        .contains(group);
    }

    /** For each group, the topics in which it has an offset, or to which its members subscribe in clustering mode. */
    public Map<String, Set<String>> topicsByGroup() {
        Map<String, Set<String>> all = new TreeMap<>();
        BiConsumer<String, String> add = (group, topic) -> {
            // The group's offset in a legacy POP retry topic only says how much has been moved out of it.
            if (topics.find(topic) != null
                    && !Names.isInternalTopic(topic)
                    && Names.parseLegacyPopRetryTopic(group, topic)
                            .filter(popped -> topics.find(popped) != null)
                            .isEmpty()) {
                all.computeIfAbsent(group, first -> new TreeSet<>()).add(topic);
            }
        };
        offsets.all().keySet().forEach(key -> add.accept(key.group(), key.topic()));
        for (String group : members.groups()) {
            members.of(group).values().stream()
                    .filter(member -> !member.broadcasting())
                    .flatMap(member -> member.subscriptions().keySet().stream())
                    .forEach(topic -> add.accept(group, topic));
        }
        return all;
    }

    public Set<String> topicsOf(String group) {
        return topicsByGroup().getOrDefault(group, Set.of());
    }

    public List<String> groupsOf(String topic) {
        return topicsByGroup().entrySet().stream()
                .filter(group -> group.getValue().contains(topic))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The group's progress in every read queue, and in any other queue that holds messages. */
    public List<QueueProgress> of(String group, String topic) {
        TopicConfig config = topics.find(topic);
        return (config == null ? IntStream.empty() : topics.queuesToConsume(config))
                .mapToObj(id -> of(new OffsetKey(group, topic, id)))
                .toList();
    }

    public QueueProgress of(OffsetKey key) {
        OptionalLong committed = offsets.committed(
                key.group(),
                key.topic(),
                key.queueId()); // read first, so that it cannot lie beyond the end that is read next
        return new QueueProgress(
                key,
                reader.minOffset(key.topic(), key.queueId()),
                reader.maxOffset(key.topic(), key.queueId()),
                committed,
                UnackedMessages.NONE);
    }

    public List<QueueProgress> of(String group, Collection<String> topicNames) {
        return topicNames.stream().flatMap(topic -> of(group, topic).stream()).toList();
    }

    /**
     * Returns a function that adds the popped and unacknowledged messages. It reads all leases once, so use one for a
     * whole request.
     */
    public UnaryOperator<List<QueueProgress>> withPopped() {
        Map<OffsetKey, UnackedMessages> popped = UnackedMessages.count(store, delivery);
        return lag -> lag.stream()
                .map(progress -> new QueueProgress(
                        progress.key(),
                        progress.start(),
                        progress.end(),
                        progress.committed(),
                        popped.getOrDefault(progress.key(), UnackedMessages.NONE)))
                .toList();
    }

    public static long lagOf(List<QueueProgress> lag) {
        return lag.stream().mapToLong(QueueProgress::lag).sum();
    }

    /**
     * Finds the age of the oldest unconsumed message in each queue. Each takes a read, so it starts with the largest
     * lag, and leaves out what it cannot read within a second.
     */
    public Map<OffsetKey, Duration> agesOf(List<QueueProgress> lag) {
        Map<OffsetKey, Duration> ages = new HashMap<>();
        long endNanos = System.nanoTime() + TIME_FOR_AGES.toNanos();
        List<QueueProgress> behind = lag.stream()
                .filter(progress -> progress.lag() > 0)
                .sorted(Comparator.comparingLong(QueueProgress::lag).reversed())
                .toList();
        for (QueueProgress progress : behind) {
            Duration left = Duration.ofNanos(endNanos - System.nanoTime());
            if (left.isNegative()) {
                break;
            }
            AdminExecutor.within(
                            left,
                            reader.storeTimeAt(
                                    progress.key().topic(), progress.key().queueId(), progress.oldest()))
                    .filter(millis -> millis >= 0)
                    .ifPresent(millis ->
                            ages.put(progress.key(), Duration.ofMillis(Math.max(0, time.epochMillis() - millis))));
        }
        return ages;
    }

    /** The largest age: 0 without a lag, and null if it is not known. */
    public static @Nullable Long lagMillisOf(List<QueueProgress> lag, Map<OffsetKey, Duration> ages) {
        return lagOf(lag) == 0
                ? Long.valueOf(0)
                : lag.stream()
                        .map(progress -> ages.get(progress.key()))
                        .filter(Objects::nonNull)
                        .map(Duration::toMillis)
                        .max(Long::compare)
                        .orElse(null);
    }
}
