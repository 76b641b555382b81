package io.keelmq.core.internal.admin;

import io.keelmq.common.internal.users.Role;
import io.keelmq.core.internal.inspect.AdminExecutor;
import io.keelmq.core.internal.inspect.LagCalculator;
import io.keelmq.core.internal.inspect.MessageFinder;
import io.keelmq.core.internal.inspect.QueueProgress;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.stats.TopicRates;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.OffsetKey;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Reports queue bounds and consumer progress as typed values, for front ends that serve other brokers' admin tools. */
public final class ProgressService {
    private static final int MAX_ENTRIES = 1024;

    /** {@code lastStoreTimeMillis} is 0 for an empty queue. */
    public record QueueBounds(int queueId, long minOffset, long maxOffset, long lastStoreTimeMillis) {}

    public record TopicOffsets(List<QueueBounds> queues, double writtenPerSecond) {}

    /**
     * A group's progress in one queue.
     *
     * @param unacknowledged popped messages that the committed offset has passed, but that are not finished
     */
    public record QueuePosition(
            String topic,
            int queueId,
            long maxOffset,
            long committedOffset,
            long unacknowledged,
            long lastStoreTimeMillis) {}

    public record GroupProgress(List<QueuePosition> queues, double consumedPerSecond) {}

    /** One ConsumeQueue entry. */
    public record QueueEntry(long commitLogOffset, int recordBytes, long tagHash) {}

    public record QueueEntries(long minOffset, long maxOffset, List<QueueEntry> entries) {}

    private final TopicRegistry topics;
    private final LagCalculator lag;
    private final MessageFinder finder;
    private final MessageReader reader;
    private final TopicRates rates;
    private final AdminExecutor executor;

    public ProgressService(
            TopicRegistry topics, LagCalculator lag, MessageFinder finder, TopicRates rates, AdminExecutor executor) {
        this.topics = topics;
        this.lag = lag;
        this.finder = finder;
        this.rates = rates;
        this.executor = executor;
        reader = finder.reader();
    }

    public CompletableFuture<TopicOffsets> topicOffsets(Principal principal, String topic) {
        principal.requireDescribeTopic(topic);
        return executor.submit(() -> {
            List<QueueBounds> queues = IntStream.range(0, topics.queueCount(topics.require(topic)))
                    .mapToObj(id -> {
                        long end = AdminExecutor.await(reader.dispatchedMaxOffset(topic, id));
                        return new QueueBounds(id, reader.minOffset(topic, id), end, storeTimeBefore(topic, id, end));
                    })
                    .toList();
            return new TopicOffsets(queues, rates.writtenPerSecond(topic));
        });
    }

    /** Covers one topic with its POP retries or, for an empty name, all topics of the group. */
    public CompletableFuture<GroupProgress> groupProgress(Principal principal, String group, String topic) {
        principal.requireRole(Role.MONITOR);
        return executor.submit(() -> {
            Set<String> names = topic.isEmpty()
                    ? lag.topicsOf(group)
                    : new TreeSet<>(List.of(topic, Names.popRetryTopic(group, topic)));
            return new GroupProgress(
                    lag.withPopped().apply(lag.of(group, names)).stream()
                            .map(this::positionOf)
                            .toList(),
                    names.stream()
                            .mapToDouble(name -> rates.consumedPerSecond(name, group))
                            .sum());
        });
    }

    private QueuePosition positionOf(QueueProgress progress) {
        OffsetKey key = progress.key();
        long committed = progress.committed().orElse(0);
        return new QueuePosition(
                key.topic(),
                key.queueId(),
                progress.end(),
                committed,
                progress.popped().count(),
                storeTimeBefore(key.topic(), key.queueId(), committed));
    }

    private long storeTimeBefore(String topic, int queueId, long offset) {
        return offset > reader.minOffset(topic, queueId)
                ? Math.max(0, finder.storeTimeAt(topic, queueId, offset - 1))
                : 0;
    }

    public CompletableFuture<QueueEntries> queueEntries(
            Principal principal, String topic, int queueId, long from, int count) {
        principal.requireRole(Role.MONITOR);
        return executor.submit(() -> {
            topics.require(topic);
            List<QueueEntry> entries = finder.from(topic, queueId, from, Math.min(count, MAX_ENTRIES)).stream()
                    .map(record -> new QueueEntry(
                            record.position(),
                            record.size(),
                            record.properties().tagHash()))
                    .toList();
            return new QueueEntries(reader.minOffset(topic, queueId), reader.maxOffset(topic, queueId), entries);
        });
    }

    public CompletableFuture<List<String>> groupsOf(Principal principal, String topic) {
        principal.requireRole(Role.MONITOR);
        return executor.submit(() -> lag.groupsOf(topic));
    }

    public CompletableFuture<Set<String>> topicsOf(Principal principal, String group) {
        principal.requireDescribeGroup(group);
        return executor.submit(() -> lag.topicsOf(group));
    }
}
