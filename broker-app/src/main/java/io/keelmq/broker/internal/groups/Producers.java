package io.keelmq.broker.internal.groups;

import io.keelmq.broker.internal.network.Connection;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Release;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The connections over which clients and producer groups can be reached, as their heartbeats tell. Any thread. */
public final class Producers {
    private static final int MAX_GROUPS_PER_CONNECTION = 4096;

    public record Client(String id, Release release, Set<String> groups) {}

    private final Map<Connection, Client> byConnection = new HashMap<>();
    private final Map<String, Set<Connection>> byClientId = new HashMap<>();
    private final Map<String, Set<Connection>> byGroup = new HashMap<>();

    /** On the connection's event loop. */
    synchronized void register(Connection connection, String clientId, Release release, List<String> groups) {
        if (groups.size() > MAX_GROUPS_PER_CONNECTION) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER,
                    "a connection may join at most " + MAX_GROUPS_PER_CONNECTION + " groups");
        }
        if (!remove(connection)) {
            connection.onClose(() -> remove(connection));
        }
        Client client = new Client(
                clientId,
                release,
                groups.stream()
                        .filter(group -> group.length() <= Names.MAX_GROUP_TOPIC_LENGTH)
                        .collect(Collectors.toSet()));
        byConnection.put(connection, client);
        byClientId.computeIfAbsent(clientId, id -> new LinkedHashSet<>()).add(connection);
        client.groups()
                .forEach(group -> byGroup.computeIfAbsent(group, name -> new LinkedHashSet<>())
                        .add(connection));
    }

    synchronized void unregister(String clientId, String group) {
        byClientId.getOrDefault(clientId, Set.of()).forEach(connection -> leave(byGroup, group, connection));
    }

    private synchronized boolean remove(Connection connection) {
        Client client = byConnection.remove(connection);
        if (client != null) {
            leave(byClientId, client.id(), connection);
            client.groups().forEach(group -> leave(byGroup, group, connection));
        }
        return client != null;
    }

    private static void leave(Map<String, Set<Connection>> table, String key, Connection connection) {
        table.computeIfPresent(key, (same, connections) -> {
            connections.remove(connection);
            return connections.isEmpty() ? null : connections;
        });
    }

    /** The one that has sent a heartbeat last. */
    public synchronized @Nullable Connection ofClient(String clientId) {
        return byClientId.getOrDefault(clientId, Set.of()).stream()
                .reduce((earlier, later) -> later)
                .orElse(null);
    }

    /** Consumers are known here too. */
    public synchronized Optional<Client> clientAt(Connection connection) {
        return Optional.ofNullable(byConnection.get(connection));
    }

    public synchronized List<Connection> of(String group) {
        return List.copyOf(byGroup.getOrDefault(group, Set.of()));
    }

    /** Each of the group's in turn. */
    public synchronized @Nullable Connection nextOf(String group) {
        Set<Connection> connections = byGroup.get(group);
        if (connections == null) {
            return null;
        }
        Connection next = connections.iterator().next();
        connections.remove(next);
        connections.add(next);
        return next;
    }
}
