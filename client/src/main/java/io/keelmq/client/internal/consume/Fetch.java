package io.keelmq.client.internal.consume;

/** One pull for a feed. It is told from others by its identity. */
final class Fetch {
    final QueueFeed feed;
    final long offset;
    final Prefetch room;

    Fetch(QueueFeed feed, long offset, Prefetch room) {
        this.feed = feed;
        this.offset = offset;
        this.room = room;
    }
}
