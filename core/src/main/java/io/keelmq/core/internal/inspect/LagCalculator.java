package io.keelmq.core.internal.inspect;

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
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Computes how far consumer groups lag behind their queues, in messages and in time. */
public record LagCalculator(
        TopicRegistry topics,
        GroupRegistry groups,
        GroupMembers members,
        MessageReader reader,
        ConsumerOffsets offsets,
        DeliveryService delivery,
        StoreMonitor store,
        MessageAges ages) {

    /** Whether the group is one that RocketMQ's broker or tools use internally. */
    public static boolean isSystemGroup(String group) {
        return group.startsWith("CID_RMQ_SYS_")
                || group.startsWith("CID_ONS")
                || List.of(GroupRegistry.TOOLS_GROUP, "FILTERSRV_CONSUMER", "SELF_TEST_C_GROUP", "CID_SYS_RMQ_TRANS")
                        .contains(group);
    }

    /** For each group, the topics in which it has an offset, or to which its members subscribe in clustering mode. */
    public Map<String, Set<String>> topicsByGroup() {
        Map<String, Set<String>> all = new HashMap<>();
        BiConsumer<String, String> add = (group, topic) ->
                all.computeIfAbsent(group, first -> new TreeSet<>()).add(topic);
        offsets.forEachKey(key -> add.accept(key.group(), key.topic()));
        for (String group : members.groups()) {
            members.of(group).values().stream()
                    .filter(member -> !member.broadcasting())
                    .flatMap(member -> member.subscriptions().keySet().stream())
                    .forEach(topic -> add.accept(group, topic));
        }
        all.forEach((group, names) -> names.removeIf(topic -> !isConsumable(group, topic)));
        all.values().removeIf(Set::isEmpty);
        return new TreeMap<>(all);
    }

    /** The group's offset in a legacy POP retry topic only says how much has been moved out of it. */
    private boolean isConsumable(String group, String topic) {
        return topics.find(topic) != null
                && !Names.isInternalTopic(topic)
                && Names.parseLegacyPopRetryTopic(group, topic)
                        .filter(popped -> topics.find(popped) != null)
                        .isEmpty();
    }

    /** Whether the metrics and the doctor report on a group. A deleted one may have left offsets and dead letters. */
    public boolean isMonitored(String group) {
        return !isSystemGroup(group) && groups.exists(group);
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
        List<QueueProgress> queues = new ArrayList<>();
        if (config != null) {
            for (int id = 0; id < config.readQueues(); id++) {
                queues.add(of(new OffsetKey(group, topic, id)));
            }
            topics.unlistedQueues(config).forEach(id -> queues.add(of(new OffsetKey(group, topic, id))));
        }
        return queues;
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
        return lag -> popped.isEmpty()
                ? lag
                : lag.stream()
                        .map(progress -> new QueueProgress(
                                progress.key(),
                                progress.start(),
                                progress.end(),
                                progress.committed(),
                                popped.getOrDefault(progress.key(), UnackedMessages.NONE)))
                        .toList();
    }

    public static long lagOf(List<QueueProgress> lag) {
        long sum = 0;
        for (QueueProgress progress : lag) {
            sum += progress.lag();
        }
        return sum;
    }

    /** Returns the age of the oldest unconsumed message in each queue, as far as {@link MessageAges} knows it. */
    public Map<OffsetKey, Duration> agesOf(List<QueueProgress> lag) {
        return ages.of(lag);
    }

    /** The largest age: 0 without a lag, and null unless the age in every lagging queue is known. */
    public static @Nullable Long lagMillisOf(List<QueueProgress> lag, Map<OffsetKey, Duration> ages) {
        long largest = 0;
        for (QueueProgress progress : lag) {
            Duration age = progress.lag() == 0 ? Duration.ZERO : ages.get(progress.key());
            if (age == null) {
                return null;
            }
            largest = Math.max(largest, age.toMillis());
        }
        return largest;
    }
}
