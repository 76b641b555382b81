package io.keelmq.client;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.consume.AssignmentSource;
import io.keelmq.client.internal.consume.ConsumerCoordinator;
import io.keelmq.client.internal.consume.FilterValidator;
import io.keelmq.client.internal.consume.ManualAssignment;
import io.keelmq.client.internal.consume.PrefetchBuffers;
import io.keelmq.client.internal.consume.QueueBuffer.Batch;
import io.keelmq.client.internal.pull.OffsetClient;
import io.keelmq.client.internal.route.NameServiceClient;
import io.keelmq.client.internal.route.QueueKey;
import io.keelmq.client.internal.route.TopicQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Implements {@link PullConsumer} on top of the prefetch buffers. A queue is not released to another member while
 * polled messages of it are unfinished.
 */
final class DefaultPullConsumer implements PullConsumer {
    private static final Logger LOG = LoggerFactory.getLogger(DefaultPullConsumer.class);

    /** A waiting poll checks this often whether a broker has rejected a pull. */
    private static final long MAX_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final NameServiceClient nameService;
    private final OffsetClient offsets;
    private final FilterValidator filterValidator;
    private final String group;
    private final ConsumerCoordinator coordinator;
    private final PrefetchBuffers buffers;
    private final @Nullable ManualAssignment manualAssignment;
    private final boolean autoCommit;
    private final int maxPollMessages;
    private final Set<PolledMessages.CallSite> loopConditions = ConcurrentHashMap.newKeySet();

    // Guarded by this.
    private final List<Batch> polled = new ArrayList<>();
    private final Set<QueueKey> polledQueues = new HashSet<>();
    private boolean warnedOfRedelivery;

    /** The messages of {@link #polled}; null with manual commits, or if there are none. */
    private @Nullable PolledMessages lastPoll;

    /** The coordinator must have been started with this assignment source. */
    DefaultPullConsumer(
            ConsumerCoordinator coordinator,
            AssignmentSource assignmentSource,
            NameServiceClient nameService,
            OffsetClient offsets,
            FilterValidator filterValidator,
            boolean autoCommit,
            int maxPollMessages) {
        this.coordinator = coordinator;
        this.nameService = nameService;
        this.offsets = offsets;
        this.filterValidator = filterValidator;
        this.autoCommit = autoCommit;
        this.maxPollMessages = maxPollMessages;
        group = filterValidator.group();
        buffers = coordinator.buffers();
        manualAssignment = assignmentSource instanceof ManualAssignment manual ? manual : null;
    }

    private void requireOpen() {
        if (coordinator.isClosing()) {
            throw new IllegalStateException("the consumer is closed");
        }
    }

    @Override
    public synchronized List<ReceivedMessage> poll(Duration timeout) {
        requireOpen();
        long endNanos = System.nanoTime()
                + Preconditions.notNegative("a poll's timeout", timeout).toNanos();
        if (autoCommit) {
            finishLastPoll();
        } else if (polled.removeIf(batch -> !buffers.isOwned(batch))) {
            polledQueues.clear();
            polled.forEach(batch -> polledQueues.add(batch.queue().key()));
        }
        List<DefaultReceivedMessage> messages = new ArrayList<>();
        while (messages.size() < maxPollMessages) {
            long leftNanos = messages.isEmpty() ? endNanos - System.nanoTime() : 0;
            Batch batch = take(maxPollMessages - messages.size(), Math.min(leftNanos, MAX_WAIT_NANOS));
            if (batch != null) {
                keep(batch);
                batch.messages().forEach(message -> messages.add(new DefaultReceivedMessage(message)));
                continue;
            }
            ClientException error = messages.isEmpty() ? coordinator.takeError() : null;
            if (coordinator.isClosing()) {
                break;
            }
            if (error != null) {
                throw ApiExceptions.toKeelException(error);
            }
            if (leftNanos <= 0) {
                break;
            }
        }
        if (autoCommit && !messages.isEmpty()) {
            lastPoll = new PolledMessages(messages, loopConditions);
            return lastPoll;
        }
        return Collections.unmodifiableList(messages);
    }

    private @Nullable Batch take(int maxMessages, long waitNanos) {
        try {
            return buffers.take(maxMessages, waitNanos);
        } catch (InterruptedException e) {
            throw ApiExceptions.interrupted("waiting for messages");
        }
    }

    /**
     * With manual commits, one unfinished batch per queue is enough to keep the queue, so later batches need no
     * tracking.
     */
    private void keep(Batch batch) {
        if (autoCommit || polledQueues.add(batch.queue().key())) {
            polled.add(batch);
        } else {
            buffers.finish(batch);
        }
    }

    /** Finishes the last poll's messages when the application moves on to others. */
    private synchronized void finishLastPoll() {
        PolledMessages last = lastPoll;
        int finished = last == null ? Integer.MAX_VALUE : last.finishedAtNextPoll();
        if (last != null && finished < last.size() && !warnedOfRedelivery) {
            warnedOfRedelivery = true;
            LOG.warn(
                    "Group {} has left a loop over polled messages early, so the unfinished ones are delivered again."
                            + " To skip them, call commit()",
                    group);
        }
        finishFirst(finished);
    }

    private void finishPolled() {
        finishFirst(Integer.MAX_VALUE);
    }

    /** Marks the first {@code count} polled messages as consumed, and returns the rest to their buffers. */
    private synchronized void finishFirst(int count) {
        int start = polled.stream().mapToInt(batch -> batch.messages().size()).sum();
        for (int i = polled.size() - 1; i >= 0; i--) { // in reverse, because each batch is put back at the front
            Batch batch = polled.get(i);
            start -= batch.messages().size();
            buffers.finishFirst(batch, Math.max(0, count - start));
        }
        polled.clear();
        polledQueues.clear();
        lastPoll = null;
    }

    @Override
    public void commit() {
        requireOpen();
        if (autoCommit) {
            finishPolled();
        }
        ApiExceptions.run(coordinator::commit);
        finishPolled();
    }

    @Override
    public List<QueueId> queuesOf(String topic) {
        requireOpen();
        return QueueId.listOf(ApiExceptions.unchecked(() -> nameService.requireRoute(Preconditions.topic(topic)))
                .readable());
    }

    @Override
    public void assign(Collection<QueueId> queues) {
        assign(queues, Filter.all());
    }

    @Override
    public void assign(Collection<QueueId> queues, Filter filter) {
        requireOpen();
        ManualAssignment choice = manualAssignment;
        if (choice == null) {
            throw new IllegalStateException("a consumer that subscribes gets its queues from its group");
        }
        ApiExceptions.run(() -> {
            for (String topic : queues.stream().map(QueueId::topic).distinct().toList()) {
                filterValidator.validate(topic, filter.toInternal());
            }
            choice.set(queues.stream().map(QueueId::key).toList(), filter.toInternal());
            finishLastPoll();
            coordinator.applyAssignment(choice);
        });
    }

    @Override
    public Set<QueueId> assignment() {
        return QueueId.setOf(buffers.assignment());
    }

    @Override
    public void seek(QueueId queue, long offset) {
        requireOpen();
        ApiExceptions.run(() -> {
            TopicQueue source = buffers.locate(queue.key());
            long start = Futures.await(offsets.start(source));
            buffers.seek(queue.key(), Math.max(start, Math.min(offset, Futures.await(offsets.end(source)))));
        });
    }

    @Override
    public void seek(QueueId queue, Instant time) {
        requireOpen();
        Instant position = Preconditions.time(time);
        ApiExceptions.run(() ->
                buffers.seek(queue.key(), Futures.await(offsets.at(buffers.locate(queue.key()), position))));
    }

    @Override
    public long position(QueueId queue) {
        requireOpen();
        return ApiExceptions.unchecked(() -> buffers.position(queue.key()));
    }

    @Override
    public long lag(QueueId queue) {
        long position = position(queue);
        return Math.max(
                0, ApiExceptions.unchecked(() -> Futures.await(offsets.end(buffers.locate(queue.key())))) - position);
    }

    @Override
    public void close() {
        coordinator.beginClose();
        synchronized (this) { // waits for a running poll, which returns at once
            finishFirst(lastPoll == null ? Integer.MAX_VALUE : lastPoll.finishedAtClose());
        }
        coordinator.awaitClosed();
    }
}
