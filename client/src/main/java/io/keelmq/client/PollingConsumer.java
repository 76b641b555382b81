package io.keelmq.client;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.consume.Allocation;
import io.keelmq.client.internal.consume.Assigned;
import io.keelmq.client.internal.consume.Coordinator;
import io.keelmq.client.internal.consume.Feeds;
import io.keelmq.client.internal.consume.FilterValidator;
import io.keelmq.client.internal.consume.QueueFeed.Claim;
import io.keelmq.client.internal.pull.Offsets;
import io.keelmq.client.internal.route.NameService;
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

/** Hands out what the feeds hold. What was polled keeps its queue from moving until it counts as consumed. */
final class PollingConsumer implements PullConsumer {
    private static final Logger LOG = LoggerFactory.getLogger(PollingConsumer.class);

    /** How soon a waiting poll hears of a refusal. */
    private static final long MAX_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final NameService nameService;
    private final Offsets offsets;
    private final FilterValidator filterValidator;
    private final String group;
    private final Coordinator coordinator;
    private final Feeds feeds;
    private final @Nullable Assigned assigned;
    private final boolean autoCommit;
    private final int maxPollMessages;
    private final Set<PolledMessages.CallSite> loopConditions = ConcurrentHashMap.newKeySet();

    // Guarded by this.
    private final List<Claim> polled = new ArrayList<>();
    private final Set<QueueKey> polledQueues = new HashSet<>();
    private boolean warnedOfRepeat;

    /** The messages of {@link #polled}; null with manual commits, or if there are none. */
    private @Nullable PolledMessages lastPoll;

    /** The coordinator must have been started with this allocation. */
    PollingConsumer(
            Coordinator coordinator,
            Allocation allocation,
            NameService nameService,
            Offsets offsets,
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
        feeds = coordinator.feeds();
        assigned = allocation instanceof Assigned manual ? manual : null;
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
                + Checks.notNegative("a poll's timeout", timeout).toNanos();
        if (autoCommit) {
            moveOn();
        } else if (polled.removeIf(claim -> !feeds.isOwned(claim))) {
            polledQueues.clear();
            polled.forEach(claim -> polledQueues.add(claim.queue().key()));
        }
        List<DefaultReceivedMessage> messages = new ArrayList<>();
        while (messages.size() < maxPollMessages) {
            long leftNanos = messages.isEmpty() ? endNanos - System.nanoTime() : 0;
            Claim claim = take(maxPollMessages - messages.size(), Math.min(leftNanos, MAX_WAIT_NANOS));
            if (claim != null) {
                keep(claim);
                claim.messages().forEach(message -> messages.add(new DefaultReceivedMessage(message)));
                continue;
            }
            ClientException refusal = messages.isEmpty() ? coordinator.takeRefusal() : null;
            if (coordinator.isClosing()) {
                break;
            }
            if (refusal != null) {
                throw Failures.forUsers(refusal);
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

    private @Nullable Claim take(int maxMessages, long waitNanos) {
        try {
            return feeds.take(maxMessages, waitNanos);
        } catch (InterruptedException e) {
            throw Failures.interrupted("waiting for messages");
        }
    }

    /** With manual commits one claim of a queue is enough to hold it, however long the caller takes. */
    private void keep(Claim claim) {
        if (autoCommit || polledQueues.add(claim.queue().key())) {
            polled.add(claim);
        } else {
            feeds.finish(claim);
        }
    }

    /** The application asks for other messages. */
    private synchronized void moveOn() {
        PolledMessages last = lastPoll;
        int finished = last == null ? Integer.MAX_VALUE : last.finishedAtNextPoll();
        if (last != null && finished < last.size() && !warnedOfRepeat) {
            warnedOfRepeat = true;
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

    /** So many of the polled messages are consumed. The others go back to their queues. */
    private synchronized void finishFirst(int count) {
        int start = polled.stream().mapToInt(claim -> claim.messages().size()).sum();
        for (int i = polled.size() - 1; i >= 0; i--) { // backwards, as each goes to the front of its queue
            Claim claim = polled.get(i);
            start -= claim.messages().size();
            feeds.finishFirst(claim, Math.max(0, count - start));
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
        Failures.run(coordinator::commit);
        finishPolled();
    }

    @Override
    public List<QueueId> queuesOf(String topic) {
        requireOpen();
        return QueueId.listOf(Failures.unchecked(() -> nameService.requireRoute(Checks.topic(topic)))
                .readable());
    }

    @Override
    public void assign(Collection<QueueId> queues) {
        assign(queues, Filter.all());
    }

    @Override
    public void assign(Collection<QueueId> queues, Filter filter) {
        requireOpen();
        Assigned choice = assigned;
        if (choice == null) {
            throw new IllegalStateException("a consumer that subscribes gets its queues from its group");
        }
        Failures.run(() -> {
            for (String topic : queues.stream().map(QueueId::topic).distinct().toList()) {
                filterValidator.validate(topic, filter.toInternal());
            }
            choice.set(queues.stream().map(QueueId::key).toList(), filter.toInternal());
            moveOn();
            coordinator.follow(choice);
        });
    }

    @Override
    public Set<QueueId> assignment() {
        return QueueId.setOf(feeds.assignment());
    }

    @Override
    public void seek(QueueId queue, long offset) {
        requireOpen();
        Failures.run(() -> {
            TopicQueue source = feeds.locate(queue.key());
            long start = Futures.await(offsets.start(source));
            feeds.seek(queue.key(), Math.max(start, Math.min(offset, Futures.await(offsets.end(source)))));
        });
    }

    @Override
    public void seek(QueueId queue, Instant time) {
        requireOpen();
        Instant position = Checks.time(time);
        Failures.run(() -> feeds.seek(queue.key(), Futures.await(offsets.at(feeds.locate(queue.key()), position))));
    }

    @Override
    public long position(QueueId queue) {
        requireOpen();
        return Failures.unchecked(() -> feeds.position(queue.key()));
    }

    @Override
    public long lag(QueueId queue) {
        long position = position(queue);
        return Math.max(0, Failures.unchecked(() -> Futures.await(offsets.end(feeds.locate(queue.key())))) - position);
    }

    @Override
    public void close() {
        coordinator.beginClose();
        synchronized (this) { // after a poll that is in flight, which ends at once
            finishFirst(lastPoll == null ? Integer.MAX_VALUE : lastPoll.finishedAtClose());
        }
        coordinator.awaitClosed();
    }
}
