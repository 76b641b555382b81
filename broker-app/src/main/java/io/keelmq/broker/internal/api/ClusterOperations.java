package io.keelmq.broker.internal.api;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.nameservice.Cluster;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.replication.internal.ChangeRejectedException;
import io.keelmq.replication.internal.Peer;
import io.keelmq.replication.internal.ReplicaSet;
import io.keelmq.replication.internal.ReplicaSetStatus;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The brokers that this one knows of, and the nodes of its group. */
public record ClusterOperations(Cluster cluster, @Nullable ReplicaSet group) {
    public void addTo(Operations operations) {
        operations
                .read("cluster", Need.MONITOR, this::describe)
                .change(
                        "cluster/handover",
                        Need.change("node"),
                        parameters -> change(member ->
                                member.transferLeadership(parameters.find("node") == null ? null : idIn(parameters))))
                .change(
                        "cluster/add",
                        Need.change("node"),
                        parameters -> change(member -> member.addNode(peerIn(parameters))))
                .change(
                        "cluster/remove",
                        Need.change("node"),
                        parameters -> change(member -> member.removeNode(idIn(parameters))))
                .changeNode(
                        "cluster/accept-loss",
                        Need.change("node"),
                        parameters -> change(member -> member.acceptLoss(idIn(parameters))));
    }

    private static String idIn(Parameters parameters) {
        return parameters.text("node").strip().toLowerCase(Locale.ROOT);
    }

    private static Peer peerIn(Parameters parameters) {
        return Peer.parse(idIn(parameters))
                .orElseThrow(
                        () -> new ProtocolException(ResponseCode.INVALID_PARAMETER, "a node is given as id@host:port"));
    }

    private JSONObject change(Consumer<ReplicaSet> change) {
        if (group == null) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER,
                    cluster.ownName() + " stands alone; raftNodeId and raftPeers make it a group");
        }
        try {
            change.accept(group);
        } catch (ChangeRejectedException e) {
            throw new ProtocolException(ResponseCode.INVALID_PARAMETER, String.valueOf(e.getMessage()));
        }
        return describe(group.status());
    }

    private static JSONObject describe(ReplicaSetStatus status) {
        ReplicaSetStatus.Change change = status.change();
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
                        : JSONObject.of(
                                "what", change.description(), "over", change.finished(), "problem", change.problem()));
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
