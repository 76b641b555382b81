package io.keelmq.broker.internal.groups;

import io.keelmq.broker.internal.network.Connection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The connections over which groups pop. Popping needs no heartbeat, so these are not {@link Members}. Any thread. */
public final class Poppers {
    private final Map<String, Set<Connection>> byGroup = new ConcurrentHashMap<>();

    /** For a group that exists, on the connection's event loop. */
    public void note(String group, Connection connection) {
        if (byGroup.computeIfAbsent(group, first -> ConcurrentHashMap.newKeySet())
                .add(connection)) {
            connection.onClose(() -> byGroup.computeIfPresent(group, (name, all) -> {
                all.remove(connection);
                return all;
            }));
        }
    }

    Set<Connection> of(String group) {
        return Set.copyOf(byGroup.getOrDefault(group, Set.of()));
    }

    void forget(String group) {
        byGroup.remove(group);
    }
}
