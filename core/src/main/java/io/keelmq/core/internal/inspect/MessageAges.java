package io.keelmq.core.internal.inspect;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.OffsetKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds the age of the oldest message that a group has not consumed in a queue. Each takes a read, so one call may not get to
 * all queues. It remembers what it has read, and the next calls continue with the rest. Thread-safe.
 */
public final class MessageAges {
    /** Groups without offsets have lags too. */
    private static final int SPARE_ENTRIES = 100_000;

    private record Stamp(long queueStartPosition, long offset, long storeTimeMillis) {}

    private final MessageReader reader;
    private final ConsumerOffsets offsets;
    private final Time time;
    private final Map<OffsetKey, Stamp> stamps = new ConcurrentHashMap<>();

    public MessageAges(MessageReader reader, ConsumerOffsets offsets, Time time) {
        this.reader = reader;
        this.offsets = offsets;
        this.time = time;
    }

    /**
     * Reads all queues of a group in a topic together, those with the largest lag first. Leaves out the queues whose age is
     * still unknown.
     */
    Map<OffsetKey, Duration> of(List<QueueProgress> queues) {
        if (stamps.size() > offsets.count() + SPARE_ENTRIES) {
            stamps.clear(); // many belong to deleted groups and topics
        }
        Map<OffsetKey, Duration> ages = new HashMap<>();
        Map<List<String>, List<QueueProgress>> unknown = new HashMap<>();
        for (QueueProgress progress : queues) {
            if (progress.lag() > 0 && !addIfKnown(progress, ages)) {
                unknown.computeIfAbsent(
                                List.of(progress.key().group(), progress.key().topic()), first -> new ArrayList<>())
                        .add(progress);
            }
        }
        Iterator<List<QueueProgress>> largestFirst = unknown.values().stream()
                .sorted(Comparator.comparingLong(LagCalculator::lagOf).reversed())
                .iterator();
        List<QueueProgress> tried = new ArrayList<>();
        SampledReads.run(largestFirst, ofTopic -> {
            tried.addAll(ofTopic);
            return CompletableFuture.allOf(ofTopic.stream().map(this::read).toArray(CompletableFuture<?>[]::new));
        });
        tried.forEach(progress -> addIfKnown(progress, ages));
        return ages;
    }

    private boolean addIfKnown(QueueProgress progress, Map<OffsetKey, Duration> ages) {
        Stamp stamp = stamps.get(progress.key());
        if (stamp == null
                || stamp.offset() != progress.oldest()
                || stamp.queueStartPosition() != startPositionOf(progress.key())) {
            return false;
        }
        ages.put(progress.key(), Duration.ofMillis(Math.max(0, time.epochMillis() - stamp.storeTimeMillis())));
        return true;
    }

    private CompletableFuture<Void> read(QueueProgress progress) {
        OffsetKey key = progress.key();
        long startPosition = startPositionOf(key);
        return reader.storeTimeAt(key.topic(), key.queueId(), progress.oldest()).thenAccept(millis -> {
            if (millis >= 0) {
                stamps.put(key, new Stamp(startPosition, progress.oldest(), millis));
            }
        });
    }

    private long startPositionOf(OffsetKey key) {
        return reader.startPosition(key.topic(), key.queueId());
    }
}
