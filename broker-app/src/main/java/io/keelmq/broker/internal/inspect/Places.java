package io.keelmq.broker.internal.inspect;

import io.keelmq.broker.internal.groups.Groups;
import io.keelmq.broker.internal.groups.Members;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Names;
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
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where groups stand, and how far behind that is. */
public record Places(Topics topics, Members members, MessageReader reader, ConsumerOffsets offsets, Time time) {
    private static final Duration TIME_FOR_AGES = Duration.ofSeconds(1);

    /** Whether a broker or its tools use the group for themselves. */
    public static boolean isSystemGroup(String group) {
        return group.startsWith("CID_RMQ_SYS_")
                || group.startsWith("CID_ONS")
                || List.of(Groups.TOOLS_GROUP, "FILTERSRV_CONSUMER", "SELF_TEST_C_GROUP", "CID_SYS_RMQ_TRANS")
                        .contains(group);
    }

    /** By group, the topics in which it has an offset, or whose queues its members share. */
    public Map<String, Set<String>> topicsByGroup() {
        Map<String, Set<String>> all = new TreeMap<>();
        BiConsumer<String, String> add = (group, topic) -> {
            if (topics.find(topic) != null && !Names.isInternalTopic(topic)) {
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

    /** In every read queue. */
    public List<Place> of(String group, String topic) {
        TopicConfig config = topics.find(topic);
        return IntStream.range(0, config == null ? 0 : config.readQueues())
                .mapToObj(id -> of(new OffsetKey(group, topic, id)))
                .toList();
    }

    public Place of(OffsetKey key) {
        OptionalLong committed = offsets.committed(key.group(), key.topic(), key.queueId()); // before the end moves on
        return new Place(
                key,
                reader.minOffset(key.topic(), key.queueId()),
                reader.maxOffset(key.topic(), key.queueId()),
                committed);
    }

    public List<Place> of(String group, Collection<String> topicNames) {
        return topicNames.stream().flatMap(topic -> of(group, topic).stream()).toList();
    }

    public static long lagOf(List<Place> places) {
        return places.stream().mapToLong(Place::lag).sum();
    }

    /**
     * For how long the next message of each has been in its queue. That takes a read, so within a second it gives those
     * with the largest lag, and leaves out the rest.
     */
    public Map<OffsetKey, Duration> agesOf(List<Place> places) {
        Map<OffsetKey, Duration> ages = new HashMap<>();
        long endNanos = System.nanoTime() + TIME_FOR_AGES.toNanos();
        List<Place> behind = places.stream()
                .filter(place -> place.lag() > 0)
                .sorted(Comparator.comparingLong(Place::lag).reversed())
                .toList();
        for (Place place : behind) {
            Duration left = Duration.ofNanos(endNanos - System.nanoTime());
            if (left.isNegative()) {
                break;
            }
            Desk.within(
                            left,
                            reader.storeTimeAt(place.key().topic(), place.key().queueId(), place.next()))
                    .filter(millis -> millis >= 0)
                    .ifPresent(millis ->
                            ages.put(place.key(), Duration.ofMillis(Math.max(0, time.epochMillis() - millis))));
        }
        return ages;
    }

    /** The largest; 0 without a lag, and null if it is not known. */
    public static @Nullable Long lagMillisOf(List<Place> places, Map<OffsetKey, Duration> ages) {
        return lagOf(places) == 0
                ? Long.valueOf(0)
                : places.stream()
                        .map(place -> ages.get(place.key()))
                        .filter(Objects::nonNull)
                        .map(Duration::toMillis)
                        .max(Long::compare)
                        .orElse(null);
    }
}
