package io.keelmq.broker.internal.api;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.nameservice.Cluster;
import io.keelmq.broker.internal.replication.Group;
import io.keelmq.broker.internal.replication.GroupStatus;
import io.keelmq.broker.internal.replication.Peer;
import io.keelmq.broker.internal.settings.Peers;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The brokers that this one knows of, and the nodes of its group. */
public record ClusterOperations(Cluster cluster, @Nullable Group group) {
    public void addTo(Operations operations) {
        operations
                .read("cluster", Need.MONITOR, this::describe)
                .change(
                        "cluster/handover",
                        Need.change("node"),
                        parameters -> change(
                                member -> member.handOver(parameters.find("node") == null ? null : idIn(parameters))))
                .change(
                        "cluster/add",
                        Need.change("node"),
                        parameters -> change(member -> member.add(peerIn(parameters))))
                .change(
                        "cluster/remove",
                        Need.change("node"),
                        parameters -> change(member -> member.remove(idIn(parameters))))
                .changeNode(
                        "cluster/accept-loss",
                        Need.change("node"),
                        parameters -> change(member -> member.acceptLoss(idIn(parameters))));
    }

    private static String idIn(Parameters parameters) {
        return parameters.text("node").strip().toLowerCase(Locale.ROOT);
    }

    private static Peer peerIn(Parameters parameters) {
        return Peers.parse(idIn(parameters))
                .orElseThrow(
                        () -> new ProtocolException(ResponseCode.INVALID_PARAMETER, "a node is given as id@host:port"));
    }

    private JSONObject change(Consumer<Group> change) {
        if (group == null) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER,
                    cluster.ownName() + " stands alone; raftNodeId and raftPeers make it a group");
        }
        change.accept(group);
        return describe(group.status());
    }

    private static JSONObject describe(GroupStatus status) {
        GroupStatus.Change change = status.change();
        List<JSONObject> nodes = status.nodes().stream()
                .map(node -> JSONObject.of(
                        "id",
                        node.peer().id(),
                        "address",
                        node.peer().hostAndPort(),
                        "role",
                        node.role().toString(),
                        "lagBytes",
                        node.lagBytes() < 0 ? null : node.lagBytes(),
                        "problem",
                        node.problem()))
                .toList();
        return JSONObject.of(
                "node",
                status.node(),
                "leader",
                status.leader(),
                "term",
                status.term(),
                "nodes",
                nodes,
                "change",
                change == null
                        ? null
                        : JSONObject.of("what", change.what(), "over", change.over(), "problem", change.problem()));
    }

    private JSONObject describe(Parameters unused) {
        List<JSONObject> brokers = cluster.brokers().stream()
                .map(broker -> JSONObject.of(
                        "name",
                        broker.brokerName(),
                        "cluster",
                        broker.cluster(),
                        "address",
                        broker.master().orElse(null),
                        "self",
                        broker.brokerName().equals(cluster.ownName())))
                .toList();
        List<JSONObject> nameServers = cluster.registrars().stream()
                .map(registrar ->
                        JSONObject.of("address", registrar.server().toString(), "problem", registrar.problem()))
                .toList();
        return JSONObject.of(
                "brokers",
                brokers,
                "nameServers",
                nameServers,
                "group",
                group == null ? null : describe(group.status()));
    }
}
