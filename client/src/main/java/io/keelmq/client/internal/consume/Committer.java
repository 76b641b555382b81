package io.keelmq.client.internal.consume;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Writes the feeds' offsets to their book. Any thread; one commit at a time, so that none overtakes a later one. */
final class Committer {
    private final Feeds feeds;
    private final OffsetBook book;
    private final boolean automatic;

    Committer(Feeds feeds, OffsetBook book, boolean automatic) {
        this.feeds = feeds;
        this.book = book;
        this.automatic = automatic;
    }

    void commitIfAutomatic(List<QueueFeed> which) throws IOException {
        if (automatic) {
            commit(which);
        }
    }

    synchronized void commit(List<QueueFeed> which) throws IOException {
        Map<QueueFeed, Long> offsets = feeds.offsetsToCommit(which, !automatic);
        ByBroker.each(offsets.keySet(), feed -> feed.queue, (broker, its) -> {
            book.store(its.stream().collect(Collectors.toMap(feed -> feed.queue, offsets::get)));
            its.forEach(feed -> feeds.committed(feed, Objects.requireNonNull(offsets.get(feed))));
        });
    }
}
