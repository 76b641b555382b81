package io.keelmq.core.internal.groups;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.core.internal.filter.MessageFilters;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.SharedLimit;
import io.keelmq.message.internal.RecordView;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * Tracks the filters with which each consumer group pops each topic. They come from the pops themselves, because
 * popping needs no heartbeat. Thread-safe.
 */
final class PopFilters {
    /** The same time for which a member lasts without a heartbeat. */
    private static final long EXPIRY_NANOS = TimeUnit.SECONDS.toNanos(120);

    private record Key(String group, String topic) {}

    private static final class Filter {
        final Predicate<RecordView> matcher;
        final Set<ClientConnection> connections = ConcurrentHashMap.newKeySet();
        volatile long usedNanos;

        Filter(Subscription subscription) {
            matcher = MessageFilters.matcherOf(subscription);
        }
    }

    private final Time time;
    private final SharedLimit heap;
    private final Map<Key, Map<Subscription, Filter>> filters = new ConcurrentHashMap<>();

    PopFilters(Time time, SharedLimit heap) {
        this.time = time;
        this.heap = heap;
    }

    /** Runs on the connection's event loop, and replaces the connection's previous filter. */
    void note(String group, Subscription subscription, ClientConnection connection) {
        Key key = new Key(group, subscription.topic());
        Filter filter = filters.getOrDefault(key, Map.of()).get(subscription);
        if (filter == null || !filter.connections.contains(connection)) {
            filter = add(key, subscription, connection);
        }
        filter.usedNanos = time.monotonicNanos();
    }

    private synchronized Filter add(Key key, Subscription subscription, ClientConnection connection) {
        heap.add(connection, RecentFilters.bytesOf(subscription));
        if (!remove(key, connection)) {
            connection.onClose(() -> remove(key, connection));
        }
        Filter filter = filters.computeIfAbsent(key, absent -> new ConcurrentHashMap<>())
                .computeIfAbsent(subscription, Filter::new);
        filter.connections.add(connection);
        return filter;
    }

    /** Returns whether the connection had a filter. */
    private synchronized boolean remove(Key key, ClientConnection connection) {
        Map<Subscription, Filter> ofTopic = filters.getOrDefault(key, Map.of());
        for (Map.Entry<Subscription, Filter> filter : ofTopic.entrySet()) {
            if (filter.getValue().connections.remove(connection)) {
                heap.add(connection, -RecentFilters.bytesOf(filter.getKey()));
                ofTopic.values().removeIf(each -> each.connections.isEmpty());
                if (ofTopic.isEmpty()) {
                    filters.remove(key);
                }
                return true;
            }
        }
        return false;
    }

    /** The other filters that the group has used on this topic recently. */
    List<Predicate<RecordView>> others(String group, Subscription own) {
        long now = time.monotonicNanos();
        return filters.getOrDefault(new Key(group, own.topic()), Map.of()).entrySet().stream()
                .filter(filter -> !filter.getKey().equals(own) && now - filter.getValue().usedNanos < EXPIRY_NANOS)
                .map(filter -> filter.getValue().matcher)
                .toList();
    }

    Predicate<RecordView> matcherOf(String group, Subscription subscription) {
        Filter filter = filters.getOrDefault(new Key(group, subscription.topic()), Map.of())
                .get(subscription);
        return filter == null ? MessageFilters.matcherOf(subscription) : filter.matcher;
    }
}
