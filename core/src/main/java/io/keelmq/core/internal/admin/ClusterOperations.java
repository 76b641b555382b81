package io.keelmq.core.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.core.internal.cluster.ChangeRejectedException;
import io.keelmq.core.internal.cluster.ClusterDirectory;
import io.keelmq.core.internal.cluster.Peer;
import io.keelmq.core.internal.cluster.ReplicaSet;
import io.keelmq.core.internal.cluster.ReplicaSetStatus;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Implements the API's operations that list the cluster's brokers, and that show and change the replica set. */
public record ClusterOperations(
        ClusterDirectory cluster, @Nullable ReplicaSet replicaSet) {
    public void addTo(AdminService admin) {
        admin.read("cluster", RequiredPermission.MONITOR, this::describe)
                .change(
                        "cluster/handover",
                        RequiredPermission.change("node"),
                        parameters -> change(member ->
                                member.transferLeadership(parameters.find("node") == null ? null : idIn(parameters))))
                .change(
                        "cluster/add",
                        RequiredPermission.change("node"),
                        parameters -> change(member -> member.addNode(peerIn(parameters))))
                .change(
                        "cluster/remove",
                        RequiredPermission.change("node"),
                        parameters -> change(member -> member.removeNode(idIn(parameters))))
                .changeNode(
                        "cluster/accept-loss",
                        RequiredPermission.change("node"),
                        parameters -> change(member -> member.acceptLoss(idIn(parameters))));
    }

    private static String idIn(OperationParameters parameters) {
        return parameters.text("node").strip().toLowerCase(Locale.ROOT);
    }

    private static Peer peerIn(OperationParameters parameters) {
        return Peer.parse(idIn(parameters))
                .orElseThrow(() -> new BrokerException(Status.INVALID_ARGUMENT, "a node is given as id@host:port"));
    }

    private JSONObject change(Consumer<ReplicaSet> change) {
        if (replicaSet == null) {
            throw new BrokerException(
                    Status.INVALID_ARGUMENT,
                    cluster.ownName() + " stands alone; raftNodeId and raftPeers make it a replica set");
        }
        try {
            change.accept(replicaSet);
        } catch (ChangeRejectedException e) {
            throw new BrokerException(Status.INVALID_ARGUMENT, String.valueOf(e.getMessage()));
        }
        return describe(replicaSet.status());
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

    private JSONObject describe(OperationParameters unused) {
        List<JSONObject> brokers = cluster.brokers().stream()
                .map(broker -> JSONObject.of(
                        "name",
                        broker.name(),
                        "cluster",
                        broker.cluster(),
                        "address",
                        broker.address(),
                        "self",
                        broker.name().equals(cluster.ownName())))
                .toList();
        List<JSONObject> nameServers = cluster.nameServers().stream()
                .map(server -> JSONObject.of("address", server.address(), "problem", server.problem()))
                .toList();
        return JSONObject.of(
                "brokers",
                brokers,
                "nameServers",
                nameServers,
                "group",
                replicaSet == null ? null : describe(replicaSet.status()));
    }
}
