package io.keelmq.core.internal.groups;

import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.message.internal.Names;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Tracks the connection over which each consumer group last pulled each topic. Pulling needs no heartbeat, so these
 * clients may not be in {@link GroupMembers}. All entries are dropped when there are too many, because the next pull
 * restores its own. Thread-safe.
 */
public final class PullConnections {
    private static final int MAX_ENTRIES = 1 << 16;

    private final Map<String, Map<String, ClientConnection>> byGroup = new ConcurrentHashMap<>();
    private final AtomicInteger entries = new AtomicInteger();

    public void note(String group, String topic, ClientConnection connection) {
        if (connection.equals(topicsOf(group).get(topic))) {
            return;
        }
        if (entries.get() > MAX_ENTRIES) {
            byGroup.clear();
            entries.set(0);
        }
        if (byGroup.computeIfAbsent(group, first -> new ConcurrentHashMap<>()).put(topic, connection) == null) {
            entries.incrementAndGet();
        }
    }

    public void forget(String group, String topic) {
        Map<String, ClientConnection> topics = byGroup.get(group);
        if (topics != null && topics.remove(topic) != null) {
            entries.decrementAndGet();
        }
    }

    public boolean isPulling(String group, String topic) {
        ClientConnection connection = topicsOf(group).get(topic);
        return connection != null && connection.isOpen();
    }

    /** Leaves out retry topics. */
    public List<String> topicsPulledBy(String group) {
        return topicsOf(group).keySet().stream()
                .filter(topic -> !topic.startsWith(Names.RETRY_PREFIX) && isPulling(group, topic))
                .toList();
    }

    private Map<String, ClientConnection> topicsOf(String group) {
        return byGroup.getOrDefault(group, Map.of());
    }
}
