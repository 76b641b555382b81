package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.route.TopicQueue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Messages of one queue that have been handed out. Until it is finished, the queue's offset stays before them. */
public final class Claim {
    final QueueFeed feed;
    final long offset;

    // Changed under the lock of the feeds.
    List<StoredMessage> messages;
    boolean running = true;

    /** False once its queue has been moved to another offset. */
    boolean counts = true;

    Claim(QueueFeed feed, List<StoredMessage> messages) {
        this.feed = feed;
        this.messages = messages;
        offset = messages.get(0).offset();
    }

    /** Cheaper than an identity hash, which takes a call into the JVM. */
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

    /** With the broker's present address. */
    public TopicQueue queue() {
        return feed.queue;
    }
}
