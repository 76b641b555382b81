package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.route.QueueKey;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings the queues that a consumer has into line with those it should have. One is let go in three steps: its running
 * work ends, its offset is committed, its lock is freed. The next owner waits for that lock. One thread at a time.
 */
final class Ownership {
    private static final Logger LOG = LoggerFactory.getLogger(Ownership.class);

    /** Half of what brokers grant. */
    private static final long TRUST_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final Feeds feeds;
    private final StartOffsets starts;
    private final Committer committer;
    private final QueueLocks locks;
    private final Locking locking;
    private final long drainNanos;

    private final Map<QueueFeed, Long> releasingSince = new HashMap<>();
    private final Map<QueueKey, Long> awaitedSince = new HashMap<>();
    private Map<QueueKey, Source> wanted = Map.of();

    Ownership(
            Feeds feeds, StartOffsets starts, Committer committer, QueueLocks locks, Locking locking, Duration drain) {
        this.feeds = feeds;
        this.starts = starts;
        this.committer = committer;
        this.locks = locks;
        this.locking = locking;
        drainNanos = drain.toNanos();
    }

    void want(Map<QueueKey, Source> sources) {
        wanted = sources;
        awaitedSince.keySet().retainAll(sources.keySet());
        feeds.expect(sources.size());
    }

    boolean isSettled() {
        return feeds.assignment().equals(wanted.keySet());
    }

    /** When {@code closing}, neither order nor a failed commit keeps a queue. */
    void release(boolean closing) throws IOException {
        long nowNanos = System.nanoTime();
        List<QueueFeed> all = feeds.all();
        releasingSince.keySet().retainAll(Set.copyOf(all));
        List<QueueFeed> done = new ArrayList<>();
        for (QueueFeed feed : all) {
            Source source = wanted.get(feed.id);
            boolean idle = feeds.setReleasing(feed, source == null);
            if (source != null) {
                feed.queue = source.queue();
                releasingSince.remove(feed);
            } else if (isOverdue(feed, nowNanos) && !idle && (closing || locking != Locking.ORDER)) {
                LOG.warn(
                        "Letting {} go with unfinished work, which will be repeated: the drain timeout is over",
                        feed.id);
                done.add(feed);
            } else if (idle) {
                done.add(feed);
            }
        }
        try {
            ByBroker.each(done, feed -> feed.queue, (broker, its) -> letGo(its, closing, nowNanos));
        } finally {
            Set<QueueKey> kept = feeds.assignment();
            locks.unlockAllBut(id -> kept.contains(id) || wanted.containsKey(id));
        }
    }

    private boolean isOverdue(QueueFeed feed, long nowNanos) {
        return nowNanos - releasingSince.computeIfAbsent(feed, first -> nowNanos) >= drainNanos;
    }

    private void letGo(List<QueueFeed> done, boolean closing, long nowNanos) throws IOException {
        try {
            committer.commitIfAutomatic(done);
        } catch (IOException first) {
            try {
                committer.commitIfAutomatic(done); // over a new connection
            } catch (IOException e) {
                if (!closing
                        && e instanceof ClientException known
                        && known.isTemporary()
                        && !isOverdue(done.get(0), nowNanos)) {
                    throw e;
                }
                LOG.warn("The last messages of {} queue(s) will be repeated: {}", done.size(), e.getMessage());
            }
        }
        done.forEach(feeds::remove);
    }

    void acquire() throws IOException {
        Set<QueueKey> present = feeds.assignment();
        List<Source> missing = wanted.values().stream()
                .filter(source -> !present.contains(source.queue().key()))
                .toList();
        ByBroker.each(missing, Source::queue, (broker, sources) -> {
            long nowNanos = System.nanoTime();
            if (locking != Locking.NONE) {
                locks.lock(broker, sources.stream().map(Source::queue).toList());
            }
            List<Source> free = sources.stream()
                    .filter(source -> mayBegin(source, nowNanos))
                    .toList();
            List<Long> offsets = starts.of(free.stream().map(Source::queue).toList());
            for (int i = 0; i < free.size(); i++) {
                QueueFeed feed = new QueueFeed(free.get(i), offsets.get(i));
                feed.lockedUntilNanos = locking == Locking.ORDER ? nowNanos + TRUST_NANOS : null;
                awaitedSince.remove(feed.id);
                feeds.add(feed);
            }
        });
    }

    /** On RocketMQ the lock of a member that has crashed stays for a minute. */
    private boolean mayBegin(Source source, long nowNanos) {
        QueueKey id = source.queue().key();
        return switch (locking) {
            case NONE -> true;
            case ORDER -> locks.holds(id);
            case HAND_OVER ->
                locks.holds(id)
                        || !source.contested()
                        || nowNanos - awaitedSince.computeIfAbsent(id, first -> nowNanos) >= drainNanos;
        };
    }

    /** A queue whose lock another member has got is dropped without a commit, which would undo that member's. */
    void renewLocks() throws IOException {
        if (locking == Locking.NONE) {
            return;
        }
        ByBroker.each(feeds.all(), feed -> feed.queue, (broker, its) -> {
            long nowNanos = System.nanoTime();
            List<QueueFeed> locked =
                    its.stream().filter(feed -> locks.holds(feed.id)).toList();
            locks.lock(broker, its.stream().map(feed -> feed.queue).toList());
            for (QueueFeed feed : locked) {
                if (!locks.holds(feed.id)) {
                    LOG.warn("Another member has taken {}; what was not committed will be repeated", feed.id);
                    feeds.remove(feed);
                } else if (locking == Locking.ORDER) {
                    feeds.lockedUntil(feed, nowNanos + TRUST_NANOS);
                }
            }
        });
    }
}
