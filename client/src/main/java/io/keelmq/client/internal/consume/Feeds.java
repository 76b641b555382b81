package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.consume.QueueFeed.Claim;
import io.keelmq.client.internal.consume.QueueFeed.Fetch;
import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.pull.Pulled;
import io.keelmq.client.internal.route.QueueKey;
import io.keelmq.client.internal.route.TopicQueue;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The queues that a consumer has, between the network thread that fills them and the threads that take. Any thread. */
public final class Feeds {
    /** Neither may block: they are called under the lock. */
    interface Listener {
        void fetch(Fetch fetch);

        /** A queue that is being let go has nothing running any more. */
        void drained();
    }

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition work = lock.newCondition();
    private final Map<QueueKey, QueueFeed> feeds = new LinkedHashMap<>();
    private final Deque<QueueFeed> ready = new ArrayDeque<>();
    private final Prefetch prefetch;
    private final int maxClaims;
    private final Listener listener;
    private Prefetch share;
    private boolean paused;
    private boolean closed;

    /** {@code maxClaims} is for each queue. */
    Feeds(Prefetch prefetch, int maxClaims, Listener listener) {
        this.prefetch = prefetch;
        this.maxClaims = maxClaims;
        this.listener = listener;
        share = prefetch;
    }

    /** Null after the wait, or once it is closed. The queues take turns. */
    public @Nullable Claim take(int maxMessages, long waitNanos) throws InterruptedException {
        lock.lock();
        try {
            for (long leftNanos = waitNanos; !closed; ) {
                QueueFeed feed = paused ? null : ready.poll();
                if (feed != null) {
                    feed.isQueued = false;
                    Claim claim = feed.hasWork(maxClaims) ? feed.take(maxMessages) : null;
                    attend(feed);
                    if (claim != null) {
                        return claim;
                    }
                } else if (leftNanos <= 0) {
                    return null;
                } else {
                    leftNanos = work.awaitNanos(leftNanos);
                }
            }
            return null;
        } finally {
            lock.unlock();
        }
    }

    /** After any change of a feed. */
    private void attend(QueueFeed feed) {
        if (!feed.isQueued && feed.hasWork(maxClaims)) {
            feed.isQueued = true;
            ready.add(feed);
        }
        if (!ready.isEmpty() && !paused) {
            work.signal();
        }
        Fetch fetch = closed ? null : feed.beginFetch(share);
        if (fetch != null) {
            listener.fetch(fetch);
        }
        if (feed.releasing && !feed.removed && isIdle(feed)) {
            listener.drained();
        }
    }

    private static boolean isIdle(QueueFeed feed) {
        return feed.claims.stream().noneMatch(claim -> claim.running);
    }

    private void change(QueueFeed feed, Runnable change) {
        lock.lock();
        try {
            change.run();
            attend(feed);
        } finally {
            lock.unlock();
        }
    }

    private <T> T locked(Supplier<T> action) {
        lock.lock();
        try {
            return action.get();
        } finally {
            lock.unlock();
        }
    }

    public void finish(Claim claim) {
        change(claim.feed, () -> claim.feed.claims.remove(claim));
    }

    /** Finishes up to so many of its messages, and hands the rest out again. It must be its queue's last claim. */
    public void finishFirst(Claim claim, int count) {
        change(claim.feed, () -> {
            if (claim.feed.claims.remove(claim) && claim.counts && count < claim.messages.size()) {
                claim.feed.putBack(claim.messages.subList(count, claim.messages.size()));
            }
        });
    }

    /** Whether the consumer has had its queue ever since. */
    public boolean isOwned(Claim claim) {
        return locked(() -> !claim.feed.removed);
    }

    /** Whether anybody still cares what becomes of it. */
    public boolean isCurrent(Claim claim) {
        return locked(() -> claim.counts && !claim.feed.removed);
    }

    /** It stays unfinished, with these messages, and no longer delays the release of its queue. */
    public void setAside(Claim claim, List<StoredMessage> messages) {
        change(claim.feed, () -> {
            claim.messages = messages;
            claim.running = false;
            if (!claim.counts) {
                claim.feed.claims.remove(claim);
            }
        });
    }

    /** Hands out again one that was set aside. */
    public void retry(Claim claim) {
        change(claim.feed, () -> {
            if (claim.feed.claims.contains(claim)) {
                claim.feed.retries.add(claim);
            }
        });
    }

    public void pause(boolean value) {
        locked(() -> {
            paused = value;
            work.signalAll();
            return value;
        });
    }

    /** Nothing more is handed out or fetched. */
    public void close() {
        locked(() -> {
            closed = true;
            work.signalAll();
            return true;
        });
    }

    public Set<QueueKey> assignment() {
        return locked(() -> Collections.unmodifiableSet(new LinkedHashSet<>(feeds.keySet())));
    }

    public TopicQueue locate(QueueKey id) throws ClientException {
        return require(id).queue;
    }

    public long position(QueueKey id) throws ClientException {
        return locked(require(id)::position);
    }

    public void seek(QueueKey id, long offset) throws ClientException {
        QueueFeed feed = require(id);
        change(feed, () -> feed.moveTo(offset));
    }

    private QueueFeed require(QueueKey id) throws ClientException {
        return locked(() -> Optional.ofNullable(feeds.get(id)))
                .orElseThrow(() -> new ClientException(id + " is not assigned to this consumer"));
    }

    List<QueueFeed> all() {
        return locked(() -> List.copyOf(feeds.values()));
    }

    /** Has each feed pull once more, even if it is full, as only a pull's answer can move it. */
    public void probe() {
        all().forEach(feed -> change(feed, () -> feed.mustPull = true));
    }

    /** Before feeds are added, so that the first do not take the room of the later. */
    void expect(int queues) {
        locked(() -> share = prefetch.shareOf(Math.max(1, queues)));
    }

    void add(QueueFeed feed) {
        change(feed, () -> feeds.put(feed.id, feed));
    }

    void remove(QueueFeed feed) {
        change(feed, () -> {
            feed.removed = true;
            feed.moveTo(feed.position());
            feeds.remove(feed.id, feed);
        });
    }

    /** Returns whether nothing of the feed is running. */
    boolean setReleasing(QueueFeed feed, boolean releasing) {
        return locked(() -> {
            if (feed.releasing != releasing) {
                feed.releasing = releasing;
                attend(feed);
            }
            return isIdle(feed);
        });
    }

    void lockedUntil(QueueFeed feed, long nanos) {
        change(feed, () -> feed.lockedUntilNanos = nanos);
    }

    /** Of those whose offset has changed since {@link #committed}. */
    Map<QueueFeed, Long> offsetsToCommit(List<QueueFeed> which, boolean handedOutCounts) {
        return locked(() -> {
            Map<QueueFeed, Long> offsets = new LinkedHashMap<>();
            for (QueueFeed feed : which) {
                long offset = handedOutCounts ? feed.position() : feed.finishedOffset();
                if (offset != feed.committed && !feed.removed) {
                    offsets.put(feed, offset);
                }
            }
            return offsets;
        });
    }

    void committed(QueueFeed feed, long offset) {
        locked(() -> feed.committed = offset);
    }

    /** Null lets the feed pull the same again. */
    void fetched(Fetch fetch, @Nullable Pulled pulled) {
        QueueFeed feed = fetch.feed;
        change(feed, () -> {
            if (feed.fetch != fetch) {
                return;
            }
            feed.fetch = null;
            if (pulled != null && (pulled.reset() || pulled.nextOffset() < fetch.offset)) {
                feed.moveTo(pulled.nextOffset());
            } else if (pulled != null) {
                feed.append(pulled.messages(), pulled.nextOffset());
            }
        });
    }
}
