package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.route.QueueKey;
import io.keelmq.client.internal.route.TopicQueue;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tracks one assigned queue: its prefetched messages, its unfinished batches and its offsets. Guarded by the lock of
 * {@code PrefetchBuffers}.
 */
public final class QueueBuffer {
    /** Holds messages of this queue that were handed to the application. The committed offset stays before them until they are finished. */
    public static final class Batch {
        final QueueBuffer buffer;
        final long offset;

        // Guarded by the same lock as the queue.
        List<StoredMessage> messages;
        boolean running = true;

        /** False after a seek or reset of the queue, when these messages no longer hold back its offset. */
        boolean holdsOffset = true;

        Batch(QueueBuffer buffer, List<StoredMessage> messages) {
            this.buffer = buffer;
            this.messages = messages;
            offset = messages.get(0).offset();
        }

        /** Avoids the identity hash, which costs a call into the JVM. */
        @Override
        public int hashCode() {
            return Long.hashCode(offset);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return this == other;
        }

        public List<StoredMessage> messages() {
            return messages;
        }

        /** Returns the queue with its broker's current address. */
        public TopicQueue queue() {
            return buffer.queue;
        }
    }

    /** Describes one pull request in flight. Instances are compared by identity, to detect a stale response. */
    static final class Fetch {
        final QueueBuffer buffer;
        final long offset;
        final PrefetchLimit limit;

        Fetch(QueueBuffer buffer, long offset, PrefetchLimit limit) {
            this.buffer = buffer;
            this.offset = offset;
            this.limit = limit;
        }
    }

    final QueueKey id;
    final MessageFilter filter;
    volatile TopicQueue queue;

    /** The unfinished batches, in offset order. */
    final Set<Batch> batches = new LinkedHashSet<>();

    /** The batches that are due for a retry. */
    final Deque<Batch> retries = new ArrayDeque<>(0);

    private final Deque<StoredMessage> prefetched = new ArrayDeque<>(0);
    private long bufferedBytes;
    private long nextOffset;

    /** The pull in flight, or null. The response to any other pull is stale. */
    @Nullable
    Fetch fetch;

    /** The offset that the offset store is known to have; -1 if unknown. */
    long committed;

    boolean mustPull;
    boolean isQueued;
    boolean releasing;
    boolean removed;

    /** When the queue lock expires, after which no batch is handed out; null if the queue needs no lock. */
    @Nullable
    Long lockedUntilNanos;

    QueueBuffer(AssignedQueue source, long offset) {
        queue = source.queue();
        id = queue.key();
        filter = source.filter();
        nextOffset = offset;
        committed = offset;
    }

    /** Returns the first offset that has not been handed out. */
    long position() {
        return prefetched.isEmpty() ? nextOffset : prefetched.element().offset();
    }

    /** Returns the offset before which every message is finished. */
    long finishedOffset() {
        return batches.stream()
                .filter(batch -> batch.holdsOffset)
                .mapToLong(batch -> batch.offset)
                .findFirst()
                .orElse(position());
    }

    boolean hasWork(int maxBatches) {
        return !releasing
                && !removed
                && (!retries.isEmpty() || (!prefetched.isEmpty() && batches.size() < maxBatches))
                && (lockedUntilNanos == null || lockedUntilNanos - System.nanoTime() > 0);
    }

    /** Takes from the front, so that the started messages form one contiguous range when the queue is released. */
    Batch take(int maxMessages) {
        Batch batch = retries.poll();
        if (batch != null) {
            batch.running = true;
            return batch;
        }
        StoredMessage[] messages = new StoredMessage[Math.min(maxMessages, prefetched.size())];
        for (int i = 0; i < messages.length; i++) {
            messages[i] = prefetched.remove();
            bufferedBytes -= messages[i].bytes();
        }
        batch = new Batch(this, List.of(messages));
        batches.add(batch);
        return batch;
    }

    /** Starts a pull if at least half of the buffer's limit is free, and otherwise returns null. */
    @Nullable
    Fetch beginFetch(PrefetchLimit share) {
        boolean full = prefetched.size() > share.messages() / 2 || bufferedBytes > share.bytes() / 2;
        if (fetch != null || releasing || removed || (full && !mustPull)) {
            return null;
        }
        mustPull = false;
        fetch = new Fetch(
                this,
                nextOffset,
                new PrefetchLimit(
                        Math.max(1, share.messages() - prefetched.size()), Math.max(1, share.bytes() - bufferedBytes)));
        return fetch;
    }

    void append(List<StoredMessage> messages, long next) {
        for (StoredMessage message : messages) {
            prefetched.add(message);
            bufferedBytes += message.bytes();
        }
        nextOffset = next;
    }

    void putBack(List<StoredMessage> messages) {
        for (int i = messages.size() - 1; i >= 0; i--) {
            prefetched.addFirst(messages.get(i));
            bufferedBytes += messages.get(i).bytes();
        }
    }

    void seek(long offset) {
        prefetched.clear();
        bufferedBytes = 0;
        nextOffset = offset;
        fetch = null;
        committed = -1;
        retries.clear();
        batches.removeIf(batch -> !batch.running);
        batches.forEach(batch -> batch.holdsOffset = false);
    }
}
