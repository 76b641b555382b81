package io.keelmq.store.internal.dedup;

import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.read.BlockingExecutor;
import io.keelmq.store.internal.read.CheckedLogReader;
import io.keelmq.store.internal.read.TimeSearch;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the ids that a topic has stored within its de-duplication window into {@link RecentIds}. It works in short steps on
 * the look-up threads, so that searches take turns with it.
 */
public record RecentIdLoader(
        RecentIds recentIds,
        QueueTable queues,
        TimeSearch times,
        CheckedLogReader log,
        Dispatcher dispatcher,
        BlockingExecutor executor) {
    private static final Logger LOG = LoggerFactory.getLogger(RecentIdLoader.class);
    private static final int MESSAGES_PER_STEP = 4096;

    /** A load of the ids that were stored at or after {@code fromMillis}. */
    record Request(TopicIds ids, long fromMillis) {}

    /** The offsets of one queue that are still to be read. */
    private record Range(ConsumeQueue queue, long from, long to) {}

    /** Starts a load, unless one is running. If it fails, the topic's next send starts another. */
    void load(Topic topic) {
        Request request = recentIds.beginLoad(topic);
        if (request != null) {
            var unused = executor.submit(() -> rangesOf(topic, request.fromMillis()))
                    .thenCompose(ranges -> readAll(topic.name(), ranges))
                    .whenComplete((done, failure) -> {
                        recentIds.endLoad(request, failure == null);
                        if (failure != null) {
                            LOG.debug("Could not read the recent message ids of topic {}", topic.name(), failure);
                        }
                    });
        }
    }

    /** The dispatcher adds the ids of all later messages, because the topic is tracked by now. */
    private Deque<Range> rangesOf(Topic topic, long fromMillis) throws IOException {
        dispatcher.catchUp();
        List<ConsumeQueue> sources = new ArrayList<>(queues.of(topic.name()));
        queues.of(Names.PENDING_TOPIC).stream()
                .filter(queue -> queue.queueId() != PendingRecord.LEASES)
                .forEach(sources::add);
        Deque<Range> ranges = new ArrayDeque<>();
        for (ConsumeQueue queue : sources) {
            ranges.add(new Range(queue, times.firstAtOrAfter(queue, fromMillis), queue.next()));
        }
        ranges.removeIf(range -> range.from() >= range.to());
        return ranges;
    }

    private CompletableFuture<Void> readAll(String topic, Deque<Range> ranges) {
        return executor.repeat(() -> {
            Range range = ranges.peekFirst();
            if (range != null) {
                long end = Math.min(range.to(), range.from() + MESSAGES_PER_STEP);
                read(topic, range.queue(), range.from(), end);
                ranges.removeFirst();
                if (end < range.to()) {
                    ranges.addFirst(new Range(range.queue(), end, range.to()));
                }
            }
            return !ranges.isEmpty();
        });
    }

    private void read(String topic, ConsumeQueue queue, long from, long to) throws IOException {
        try (LogReader reader = log.newReader()) {
            for (long offset = from; offset < to; offset++) {
                if (log.read(reader, queue, offset)
                        && RecentIds.destinationOf(reader.record()).equals(topic)) {
                    recentIds.apply(reader.record());
                }
            }
        }
    }
}
