package io.keelmq.core.internal.groups;

import io.keelmq.core.internal.session.ClientConnection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tracks the connections over which each consumer group pops. Popping needs no heartbeat, so these clients may not be
 * in {@link GroupMembers}. Thread-safe.
 */
public final class PopConnections {
    private final Map<String, Set<ClientConnection>> byGroup = new ConcurrentHashMap<>();

    /** Runs on the connection's event loop. The group must exist. */
    public void note(String group, ClientConnection connection) {
        if (byGroup.computeIfAbsent(group, first -> ConcurrentHashMap.newKeySet())
                .add(connection)) {
            connection.onClose(() -> byGroup.computeIfPresent(group, (name, all) -> {
                all.remove(connection);
                return all;
            }));
        }
    }

    Set<ClientConnection> of(String group) {
        return Set.copyOf(byGroup.getOrDefault(group, Set.of()));
    }

    void forget(String group) {
        byGroup.remove(group);
    }
}
