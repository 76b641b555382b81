package io.keelmq.store.internal.read;

import static java.util.Objects.requireNonNull;

import io.keelmq.commitlog.internal.LogReader;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.repair.DamagedRecordException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Reads messages: pulls from a queue, and searches by key, time or CommitLog offset. Thread-safe, and only {@link
 * #pullNow} blocks. A read of an index that is being rebuilt completes after the rebuild.
 */
public final class MessageReader {
    /**
     * How much of the log's tail is assumed to be in the page cache. The heap limit stands in for the container's
     * memory.
     */
    private static final long CACHED_LOG_BYTES = Math.min(Runtime.getRuntime().maxMemory() / 4, 256L << 20);
    /** Approximates RocketMQ's test for "still in memory". */
    private static final long YOUNG_QUEUE_BYTES = 4L << 30;

    private static final int MAX_COPIED_BYTES = 4 << 20;

    private final QueueTable queues;
    private final Dispatcher dispatcher;
    private final CheckedLogReader log;
    private final TimeToLive timeToLive;
    private final TimeSearch times;
    private final MessageLookup lookups;
    private final BlockingExecutor pullExecutor;
    private final BlockingExecutor lookupExecutor;

    public MessageReader(
            QueueTable queues,
            Dispatcher dispatcher,
            CheckedLogReader log,
            TimeToLive timeToLive,
            TimeSearch times,
            MessageLookup lookups,
            BlockingExecutor pullExecutor,
            BlockingExecutor lookupExecutor) {
        this.timeToLive = timeToLive;
        this.queues = queues;
        this.dispatcher = dispatcher;
        this.log = log;
        this.times = times;
        this.lookups = lookups;
        this.pullExecutor = pullExecutor;
        this.lookupExecutor = lookupExecutor;
    }

    public long minOffset(String topic, int queueId) {
        ConsumeQueue queue = queues.find(topic, queueId);
        return queue == null ? 0 : queue.minOffset();
    }

    public long maxOffset(String topic, int queueId) {
        ConsumeQueue queue = queues.find(topic, queueId);
        return queue == null ? 0 : queue.visibleEnd();
    }

    /** Returns the CommitLog offset at which a queue was created, which tells it from a deleted one of the same name. */
    public long startPosition(String topic, int queueId) {
        ConsumeQueue queue = queues.find(topic, queueId);
        return queue == null ? -1 : queue.startPosition();
    }

    /** Like {@link #maxOffset}, but includes every send that was acknowledged before the call. */
    public CompletableFuture<Long> dispatchedMaxOffset(String topic, int queueId) {
        return log.age(dispatcher.dispatched()) <= 0
                ? CompletableFuture.completedFuture(maxOffset(topic, queueId))
                : afterDispatch(pullExecutor, () -> maxOffset(topic, queueId));
    }

    /** Whether the queue has all the messages that it ever had, and the first is recent. */
    public boolean startIsRecent(String topic, int queueId) {
        ConsumeQueue queue = queues.find(topic, queueId);
        return queue != null
                && queue.minOffset() == 0
                && queue.next() > 0
                && log.age(queue.startPosition()) < YOUNG_QUEUE_BYTES;
    }

    /** Pulls messages. The future is already complete if nothing had to be read from disk. */
    public CompletableFuture<PullResult> pull(PullQuery query) {
        try {
            PullResult result = tryPull(query, CACHED_LOG_BYTES);
            if (result != null && result.status() != PullResult.Status.BEYOND_END) {
                return CompletableFuture.completedFuture(result);
            }
            BlockingExecutor.Call<PullResult> read = () -> pullNow(query);
            // An offset beyond the end may come from the response to a send that is not dispatched yet.
            return result == null ? pullExecutor.submit(read) : afterDispatch(pullExecutor, read);
        } catch (DamagedRecordException e) {
            return pullExecutor.submit(() -> pullNow(query));
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Pulls on the caller's thread, and may block. Throws if the queue is damaged. */
    public PullResult pullNow(PullQuery query) throws IOException {
        return requireNonNull(tryPull(query, Long.MAX_VALUE));
    }

    private @Nullable PullResult tryPull(PullQuery query, long cachedLogBytes) throws IOException {
        ConsumeQueue queue = queues.find(query.topic(), query.queueId());
        long offset = query.queueOffset();
        long min = queue == null ? 0 : queue.minOffset();
        long max = queue == null ? 0 : queue.visibleEnd();
        if (offset < min) {
            return new PullResult(PullResult.Status.BELOW_MIN, min, min, max);
        }
        if (queue != null && offset < max) {
            return new PullOperation(log, timeToLive, queue, query, cachedLogBytes).run(min, max);
        }
        return offset == max || (queue != null && offset <= queue.next())
                ? new PullResult(PullResult.Status.AT_END, offset, min, max)
                : new PullResult(PullResult.Status.BEYOND_END, max, min, max);
    }

    /** The first message stored at or after the time or, if {@code upper}, the last one at or before it. */
    public CompletableFuture<Long> offsetAt(String topic, int queueId, long epochMillis, boolean upper) {
        return afterDispatch(lookupExecutor, () -> {
            ConsumeQueue queue = queues.find(topic, queueId);
            if (queue == null) {
                return 0L;
            }
            return upper ? times.lastAtOrBefore(queue, epochMillis) : times.firstAtOrAfter(queue, epochMillis);
        });
    }

    /** See {@link TimeSearch#between}. */
    public CompletableFuture<List<TimeSearch.SortedRange>> offsetsBetween(
            String topic, int queueId, long fromMillis, long toMillis) {
        return afterDispatch(lookupExecutor, () -> {
            ConsumeQueue queue = queues.find(topic, queueId);
            return queue == null ? List.of() : times.between(queue, fromMillis, toMillis);
        });
    }

    /** Returns the store time of the queue's first message, or -1 if it is empty. */
    public CompletableFuture<Long> earliestStoreTime(String topic, int queueId) {
        return afterDispatch(lookupExecutor, () -> {
            ConsumeQueue queue = queues.find(topic, queueId);
            return queue == null ? -1 : times.timeFrom(queue, 0);
        });
    }

    /** Returns the store time of the first valid message at or after the offset, or -1 if there is none. */
    public CompletableFuture<Long> storeTimeAt(String topic, int queueId, long offset) {
        return lookupExecutor.submit(() -> {
            ConsumeQueue queue = queues.find(topic, queueId);
            return queue == null ? -1 : times.timeFrom(queue, offset);
        });
    }

    /** Copies the records from the offset on, including expired ones. It stops after a few MiB. */
    public CompletableFuture<List<byte[]>> copyRecords(String topic, int queueId, long from, int maxMessages) {
        return lookupExecutor.submit(() -> {
            List<byte[]> records = new ArrayList<>();
            ConsumeQueue queue = queues.find(topic, queueId);
            try (LogReader reader = log.newReader()) {
                long bytes = 0;
                for (long offset = Math.max(from, minOffset(topic, queueId));
                        offset < maxOffset(topic, queueId) && records.size() < maxMessages && bytes < MAX_COPIED_BYTES;
                        offset++) {
                    if (log.read(reader, queue, offset) && !LegacyRetries.isPopRetry(reader.record())) {
                        records.add(reader.record().copy());
                        bytes += reader.record().size();
                    }
                }
            }
            return records;
        });
    }

    /** How many messages have ever entered the topic's queues. */
    public long totalMessages(String topic) {
        long total = 0;
        for (ConsumeQueue queue : queues.of(topic)) {
            total += queue.visibleEnd();
        }
        return total;
    }

    public CompletableFuture<KeyResult> byKey(KeyQuery query) {
        return afterDispatch(lookupExecutor, () -> lookups.searchFor(query))
                .thenCompose(search -> lookupExecutor.repeat(search::step).thenApply(done -> search.result()));
    }

    public CompletableFuture<Optional<byte[]>> byPosition(long position) {
        return afterDispatch(lookupExecutor, () -> lookups.byPosition(position));
    }

    private <T> CompletableFuture<T> afterDispatch(BlockingExecutor executor, BlockingExecutor.Call<T> read) {
        return executor.submit(() -> {
            dispatcher.catchUp();
            return read.run();
        });
    }
}
