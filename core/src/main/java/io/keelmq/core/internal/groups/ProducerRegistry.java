package io.keelmq.core.internal.groups;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.session.Session;
import io.keelmq.core.internal.session.SharedLimit;
import io.keelmq.message.internal.Names;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the connections of each client id and producer group, from heartbeats, so that replies and transaction checks
 * can reach them. Thread-safe.
 */
public final class ProducerRegistry {
    private static final int MAX_GROUPS_PER_CONNECTION = 4096;

    private record Client(ClientInfo info, Set<String> groups, Principal principal) {
        long heapBytes() {
            return 512
                    + 2L * info.id().length()
                    + groups.stream()
                            .mapToLong(group -> 320 + 2L * group.length())
                            .sum();
        }
    }

    private final SharedLimit heap;

    /**
     * The user that first announced each client id. Another user cannot receive its replies by announcing the same id.
     */
    private final Map<String, String> ownerOfId = new HashMap<>();

    private final Map<ClientConnection, Client> byConnection = new HashMap<>();
    private final Map<String, Set<ClientConnection>> byClientId = new HashMap<>();
    private final Map<String, Set<ClientConnection>> byGroup = new HashMap<>();

    public ProducerRegistry(SharedLimit heap) {
        this.heap = heap;
    }

    /** Runs on the connection's event loop. */
    synchronized void register(Session session, ClientInfo info, List<String> groups) {
        ClientConnection connection = session.connection();
        Principal principal = session.principal();
        String clientId = info.id();
        if (groups.size() > MAX_GROUPS_PER_CONNECTION) {
            throw new BrokerException(
                    Status.INVALID_ARGUMENT, "a connection may join at most " + MAX_GROUPS_PER_CONNECTION + " groups");
        }
        Client client = new Client(
                info,
                groups.stream()
                        .filter(group -> group.length() <= Names.MAX_GROUP_TOPIC_LENGTH)
                        .collect(Collectors.toSet()),
                principal);
        Client before = byConnection.get(connection);
        heap.add(connection, client.heapBytes() - (before == null ? 0 : before.heapBytes()));
        if (before == null) {
            connection.onClose(() -> heap.add(connection, -remove(connection).heapBytes()));
        } else {
            remove(connection);
        }
        ownerOfId.putIfAbsent(clientId, principal.user());
        byConnection.put(connection, client);
        byClientId.computeIfAbsent(clientId, id -> new LinkedHashSet<>()).add(connection);
        client.groups()
                .forEach(group -> byGroup.computeIfAbsent(group, name -> new LinkedHashSet<>())
                        .add(connection));
    }

    synchronized void unregister(Principal principal, String clientId, String group) {
        connectionsOf(principal.user(), clientId).forEach(connection -> leave(byGroup, group, connection));
    }

    private Stream<ClientConnection> connectionsOf(@Nullable String user, String clientId) {
        return byClientId.getOrDefault(clientId, Set.of()).stream()
                .filter(connection -> principalAt(connection).user().equals(user));
    }

    private Principal principalAt(ClientConnection connection) {
        return Objects.requireNonNull(byConnection.get(connection)).principal();
    }

    private synchronized Client remove(ClientConnection connection) {
        Client client = Objects.requireNonNull(byConnection.remove(connection));
        leave(byClientId, client.info().id(), connection);
        client.groups().forEach(group -> leave(byGroup, group, connection));
        if (!byClientId.containsKey(client.info().id())) {
            ownerOfId.remove(client.info().id());
        }
        return client;
    }

    private static void leave(Map<String, Set<ClientConnection>> table, String key, ClientConnection connection) {
        table.computeIfPresent(key, (same, connections) -> {
            connections.remove(connection);
            return connections.isEmpty() ? null : connections;
        });
    }

    /** The client's connection with the latest heartbeat, or null. */
    public synchronized @Nullable ClientConnection ofClient(String clientId) {
        return connectionsOf(ownerOfId.get(clientId), clientId)
                .reduce((earlier, later) -> later)
                .orElse(null);
    }

    /** This covers consumers too, because every heartbeat registers its client. */
    public synchronized Optional<ClientInfo> clientAt(ClientConnection connection) {
        return Optional.ofNullable(byConnection.get(connection)).map(Client::info);
    }

    public synchronized List<ClientConnection> of(String group) {
        return List.copyOf(byGroup.getOrDefault(group, Set.of()));
    }

    /**
     * Picks the group's connections in turn. It skips users that may not publish to the topic, because anybody can
     * claim a producer group.
     */
    public synchronized @Nullable ClientConnection nextOf(String group, String topic) {
        Set<ClientConnection> connections = byGroup.getOrDefault(group, Set.of());
        ClientConnection next = connections.stream()
                .filter(connection -> principalAt(connection).mayPublish(topic))
                .findFirst()
                .orElse(null);
        if (next != null) {
            connections.remove(next);
            connections.add(next);
        }
        return next;
    }
}
