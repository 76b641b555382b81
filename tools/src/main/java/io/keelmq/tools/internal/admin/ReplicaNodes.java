package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.BrokerInfo;
import io.keelmq.client.KeelException;
import io.keelmq.client.KeelException.Reason;
import io.keelmq.tools.internal.ToolException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Contacts the nodes of a replica set directly, through their name service ports. This works without a leader, when
 * there is no route.
 */
record ReplicaNodes(AdminMain admin, OperationsCaller operations) {
    private static final long POLL_MILLIS = 200;
    private static final int MAX_ATTEMPTS = 3;
    private static final long JOIN_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(60);

    /**
     * Describes one node. Its endpoint is named by address, because calls to the broker's name would go to the leader.
     */
    record Node(BrokerInfo endpoint, String cluster, String broker, String id, JSONObject group) {}

    /** Returns the replica set nodes among the given name services that respond. */
    List<Node> reachable() throws IOException {
        List<Node> nodes = new ArrayList<>();
        for (String server : admin.options.nameService(admin.terminal()).split(";", -1)) {
            try {
                BrokerInfo endpoint = BrokerInfo.node(server);
                JSONObject cluster = call(endpoint, "cluster", Map.of());
                JSONObject group = cluster.getJSONObject("group");
                if (group != null) {
                    JSONObject self = OperationsCaller.objects(cluster, "brokers").stream()
                            .filter(each -> each.getBooleanValue("self"))
                            .findAny()
                            .orElse(JSONObject.of("cluster", "", "name", server));
                    nodes.add(new Node(
                            endpoint,
                            self.getString("cluster"),
                            self.getString("name"),
                            group.getString("node"),
                            group));
                }
            } catch (KeelException e) {
                if (!OperationsCaller.isDown(e) && !OperationsCaller.isNotApplicable(e)) {
                    throw e;
                }
            }
        }
        return nodes;
    }

    /**
     * Retries, because a node without a leader closes the connection whenever it rejects a route request, which the
     * client may send at any time.
     */
    JSONObject call(BrokerInfo endpoint, String operation, Map<String, String> parameters) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return operations.call(endpoint, operation, parameters);
            } catch (KeelException e) {
                if (e.reason() != Reason.NO_RESPONSE || attempt == MAX_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    Node find(String id, @Nullable String broker) throws IOException {
        List<Node> nodes = reachable().stream()
                .filter(node -> node.id().equalsIgnoreCase(id.strip()))
                .filter(node -> broker == null || node.broker().equals(broker))
                .toList();
        if (nodes.isEmpty()) {
            throw new ToolException(
                    "the node " + id + " is not among the name services that respond; give its own with -n");
        }
        if (nodes.stream().map(Node::broker).distinct().count() > 1) {
            throw new ToolException("several brokers have a node " + id + "; choose one with --broker");
        }
        return nodes.get(0);
    }

    /** Returns once the node has rejoined its replica set. */
    void acceptLoss(Node node) throws IOException {
        var unused = call(node.endpoint(), "cluster/accept-loss", Map.of("node", node.id()));
        for (long start = System.nanoTime();
                isJoining(node);
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS))) {
            if (System.nanoTime() - start > JOIN_TIMEOUT_NANOS) {
                throw new ToolException(
                        node.id() + " has accepted the loss, but has not rejoined yet; see 'cluster' and its log");
            }
        }
    }

    private boolean isJoining(Node node) throws IOException {
        try {
            JSONObject group =
                    operations.call(node.endpoint(), "cluster", Map.of()).getJSONObject("group");
            return OperationsCaller.objects(group, "nodes").stream()
                    .anyMatch(each -> node.id().equals(each.get("id")) && "joining".equals(each.get("role")));
        } catch (KeelException e) {
            if (e.isTemporary()) { // the node closes its connections when it reopens its store
                return true;
            }
            throw e;
        }
    }
}
