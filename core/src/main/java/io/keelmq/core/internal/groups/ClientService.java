package io.keelmq.core.internal.groups;

import io.keelmq.common.internal.users.Role;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.store.internal.read.MessageReader;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Shows operators which clients are connected, and finds the connection of a consumer that they want to inspect or send
 * a stored message to.
 */
public final class ClientService {
    /** A client that has sent a heartbeat. */
    public record ConnectedClient(ClientConnection connection, ClientInfo info) {}

    /** A member of a consumer group. */
    public record ConnectedConsumer(ConnectedClient client, GroupMember member) {}

    /** A stored message, and the consumer to which an operator wants to hand it. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record DirectDelivery(ClientConnection consumer, byte[] record) {}

    private final GroupMembers members;
    private final ProducerRegistry producers;
    private final MessageReader reader;

    public ClientService(GroupMembers members, ProducerRegistry producers, MessageReader reader) {
        this.members = members;
        this.producers = producers;
        this.reader = reader;
    }

    public List<ConnectedConsumer> consumersOf(Principal principal, String group) {
        principal.requireDescribeGroup(group);
        return members.of(group).entrySet().stream()
                .flatMap(member ->
                        clientAt(member.getKey()).map(client -> new ConnectedConsumer(client, member.getValue())))
                .toList();
    }

    /** Like {@link #consumersOf}, for a caller that will ask each member for its offsets. */
    public List<ConnectedConsumer> consumersToMonitor(Principal principal, String group) {
        principal.requireRole(Role.MONITOR);
        return consumersOf(principal, group);
    }

    public List<ConnectedClient> producersOf(Principal principal, String group) {
        principal.requireRole(Role.MONITOR);
        return producers.of(group).stream().flatMap(this::clientAt).toList();
    }

    private Stream<ConnectedClient> clientAt(ClientConnection connection) {
        return producers.clientAt(connection).stream().map(info -> new ConnectedClient(connection, info));
    }

    /** For a caller that will ask the member for its state. That needs an administrator, as a client reveals its settings. */
    public ClientConnection consumerToInspect(Principal principal, String group, String clientId) {
        principal.requireRole(Role.ADMIN);
        return connectionOf(group, clientId);
    }

    /** Reads a message so that the caller can have one member consume it at once. */
    public CompletableFuture<DirectDelivery> prepareDirectDelivery(
            Principal principal, String group, String clientId, long commitLogOffset) {
        principal.requireAdminAndAudit(Map.of(
                "consumerGroup", group, "clientId", clientId, "commitLogOffset", Long.toString(commitLogOffset)));
        ClientConnection consumer = connectionOf(group, clientId);
        return reader.byPosition(commitLogOffset)
                .thenApply(record -> new DirectDelivery(
                        consumer,
                        record.orElseThrow(() -> new BrokerException(
                                Status.BAD_REQUEST, "no message has this offset id; it may have expired"))));
    }

    private ClientConnection connectionOf(String group, String clientId) {
        return members.of(group).entrySet().stream()
                .filter(member -> member.getValue().clientId().equals(clientId))
                .map(Map.Entry::getKey)
                .findAny()
                .orElseThrow(
                        () -> new BrokerException(Status.BAD_REQUEST, "no member of the group has this client id"));
    }
}
