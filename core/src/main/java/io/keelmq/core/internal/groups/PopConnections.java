package io.keelmq.core.internal.groups;

import io.keelmq.core.internal.session.ClientConnection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The connections over which groups pop. Popping needs no heartbeat, so these are not {@link GroupMembers}. Any thread. */
public final class PopConnections {
    private final Map<String, Set<ClientConnection>> byGroup = new ConcurrentHashMap<>();

    /** For a group that exists, on the connection's event loop. */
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
