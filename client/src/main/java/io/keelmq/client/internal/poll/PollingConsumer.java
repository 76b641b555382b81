package io.keelmq.client.internal.poll;

import io.keelmq.client.Filter;
import io.keelmq.client.PullConsumer;
import io.keelmq.client.QueueId;
import io.keelmq.client.ReceivedMessage;
import io.keelmq.client.StartPosition;
import io.keelmq.client.internal.Checks;
import io.keelmq.client.internal.Client;
import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Failures;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.consume.Allocation;
import io.keelmq.client.internal.consume.Claim;
import io.keelmq.client.internal.consume.ConsumerSettings;
import io.keelmq.client.internal.consume.Coordinator;
import io.keelmq.client.internal.consume.Feeds;
import io.keelmq.client.internal.consume.GroupOffsets;
import io.keelmq.client.internal.consume.Locking;
import io.keelmq.client.internal.consume.Subscriptions;
import io.keelmq.client.internal.message.StoredMessage;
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
public final class PollingConsumer implements PullConsumer {
    private static final Logger LOG = LoggerFactory.getLogger(PollingConsumer.class);

    /** How soon a waiting poll hears of a refusal. */
    private static final long MAX_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final Client client;
    private final String group;
    private final Coordinator coordinator;
    private final Feeds feeds;
    private final @Nullable Assigned assigned;
    private final boolean autoCommit;
    private final int maxPollMessages;
    private final Set<PolledMessages.CallSite> loopConditions = ConcurrentHashMap.newKeySet();

    // Guarded by this.
    private final List<Claim> polled = new ArrayList<>();
    private final Set<QueueId> polledQueues = new HashSet<>();
    private boolean warnedOfRepeat;

    /** The messages of {@link #polled}; null with manual commits, or if there are none. */
    private @Nullable PolledMessages lastPoll;

    private PollingConsumer(Client client, ConsumerSettings settings, boolean autoCommit, int maxPollMessages) {
        this.client = client;
        this.autoCommit = autoCommit;
        this.maxPollMessages = maxPollMessages;
        group = settings.group();
        boolean subscribes = !settings.filters().isEmpty();
        coordinator = new Coordinator(
                client,
                settings,
                new GroupOffsets(client.brokers(), group),
                new Coordinator.Mode(subscribes ? Locking.HAND_OVER : Locking.NONE, Integer.MAX_VALUE, autoCommit));
        feeds = coordinator.feeds();
        assigned = subscribes ? null : new Assigned(coordinator.routes());
    }

    /** Takes the client over. */
    public static PullConsumer start(
            Client client, ConsumerSettings settings, boolean autoCommit, int maxPollMessages) {
        PollingConsumer consumer = new PollingConsumer(client, settings, autoCommit, maxPollMessages);
        Coordinator coordinator = consumer.coordinator;
        Allocation allocation =
                consumer.assigned != null ? consumer.assigned : coordinator.join(settings, false, false);
        Failures.run(() -> coordinator.start(allocation, true, () -> {}));
        return consumer;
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
            polled.forEach(claim -> polledQueues.add(claim.queue().queueId()));
        }
        List<StoredMessage> messages = new ArrayList<>();
        while (messages.size() < maxPollMessages) {
            long leftNanos = messages.isEmpty() ? endNanos - System.nanoTime() : 0;
            Claim claim = take(maxPollMessages - messages.size(), Math.min(leftNanos, MAX_WAIT_NANOS));
            if (claim != null) {
                keep(claim);
                messages.addAll(claim.messages());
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
        if (autoCommit || polledQueues.add(claim.queue().queueId())) {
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
        return Failures.unchecked(() -> client.nameService().requireRoute(Checks.topic(topic))).readable().stream()
                .map(TopicQueue::queueId)
                .toList();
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
                Subscriptions.check(client, group, topic, filter);
            }
            choice.set(queues, filter);
            moveOn();
            coordinator.follow(choice);
        });
    }

    @Override
    public Set<QueueId> assignment() {
        return feeds.assignment();
    }

    @Override
    public void seek(QueueId queue, long offset) {
        requireOpen();
        Failures.run(() -> {
            TopicQueue source = feeds.locate(queue);
            long start = Futures.await(client.offsets().start(source));
            feeds.seek(
                    queue,
                    Math.max(
                            start,
                            Math.min(offset, Futures.await(client.offsets().end(source)))));
        });
    }

    @Override
    public void seek(QueueId queue, Instant time) {
        requireOpen();
        StartPosition position = StartPosition.at(time);
        Failures.run(() -> feeds.seek(queue, Futures.await(client.offsets().at(feeds.locate(queue), position))));
    }

    @Override
    public long position(QueueId queue) {
        requireOpen();
        return Failures.unchecked(() -> feeds.position(queue));
    }

    @Override
    public long lag(QueueId queue) {
        long position = position(queue);
        return Math.max(
                0, Failures.unchecked(() -> Futures.await(client.offsets().end(feeds.locate(queue)))) - position);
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
