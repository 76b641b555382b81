package io.keelmq.broker.internal.groups;

import io.keelmq.broker.internal.network.Allowance;
import io.keelmq.broker.internal.network.Caller;
import io.keelmq.broker.internal.network.Connection;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.ClientVersion;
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

/** The connections over which clients and producer groups can be reached, as their heartbeats tell. Any thread. */
public final class Producers {
    private static final int MAX_GROUPS_PER_CONNECTION = 4096;

    public record Client(String id, ClientVersion release, Set<String> groups, Caller caller) {
        long heapBytes() {
            return 512
                    + 2L * id.length()
                    + groups.stream()
                            .mapToLong(group -> 320 + 2L * group.length())
                            .sum();
        }
    }

    private final Allowance heap;

    /** The user who has had each client id first. Nobody else gets its replies by claiming it too. */
    private final Map<String, String> ownerOfId = new HashMap<>();

    private final Map<Connection, Client> byConnection = new HashMap<>();
    private final Map<String, Set<Connection>> byClientId = new HashMap<>();
    private final Map<String, Set<Connection>> byGroup = new HashMap<>();

    public Producers(Allowance heap) {
        this.heap = heap;
    }

    /** On the connection's event loop. */
    synchronized void register(
            Connection connection, Caller caller, String clientId, ClientVersion release, List<String> groups) {
        if (groups.size() > MAX_GROUPS_PER_CONNECTION) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER,
                    "a connection may join at most " + MAX_GROUPS_PER_CONNECTION + " groups");
        }
        Client client = new Client(
                clientId,
                release,
                groups.stream()
                        .filter(group -> group.length() <= Names.MAX_GROUP_TOPIC_LENGTH)
                        .collect(Collectors.toSet()),
                caller);
        Client before = byConnection.get(connection);
        heap.add(connection, client.heapBytes() - (before == null ? 0 : before.heapBytes()));
        if (before == null) {
            connection.onClose(() -> heap.add(connection, -remove(connection).heapBytes()));
        } else {
            remove(connection);
        }
        ownerOfId.putIfAbsent(clientId, caller.user());
        byConnection.put(connection, client);
        byClientId.computeIfAbsent(clientId, id -> new LinkedHashSet<>()).add(connection);
        client.groups()
                .forEach(group -> byGroup.computeIfAbsent(group, name -> new LinkedHashSet<>())
                        .add(connection));
    }

    synchronized void unregister(Caller caller, String clientId, String group) {
        connectionsOf(caller.user(), clientId).forEach(connection -> leave(byGroup, group, connection));
    }

    private Stream<Connection> connectionsOf(@Nullable String user, String clientId) {
        return byClientId.getOrDefault(clientId, Set.of()).stream()
                .filter(connection -> callerAt(connection).user().equals(user));
    }

    private Caller callerAt(Connection connection) {
        return Objects.requireNonNull(byConnection.get(connection)).caller();
    }

    private synchronized Client remove(Connection connection) {
        Client client = Objects.requireNonNull(byConnection.remove(connection));
        leave(byClientId, client.id(), connection);
        client.groups().forEach(group -> leave(byGroup, group, connection));
        if (!byClientId.containsKey(client.id())) {
            ownerOfId.remove(client.id());
        }
        return client;
    }

    private static void leave(Map<String, Set<Connection>> table, String key, Connection connection) {
        table.computeIfPresent(key, (same, connections) -> {
            connections.remove(connection);
            return connections.isEmpty() ? null : connections;
        });
    }

    /** The one that has sent a heartbeat last. */
    public synchronized @Nullable Connection ofClient(String clientId) {
        return connectionsOf(ownerOfId.get(clientId), clientId)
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

    /** Each of the group's in turn, of those that may publish to the topic: anybody can claim a producer group. */
    public synchronized @Nullable Connection nextOf(String group, String topic) {
        Set<Connection> connections = byGroup.getOrDefault(group, Set.of());
        Connection next = connections.stream()
                .filter(connection -> callerAt(connection).mayPublish(topic))
                .findFirst()
                .orElse(null);
        if (next != null) {
            connections.remove(next);
            connections.add(next);
        }
        return next;
    }
}
