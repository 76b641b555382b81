package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.BrokerInfo;
import io.keelmq.client.KeelException;
import io.keelmq.tools.internal.Table;
import io.keelmq.tools.internal.Units;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Implements {@code admin.sh cluster}, which lists brokers and replica set nodes, transfers leadership, and adds or
 * removes nodes.
 */
@Command(
        name = "cluster",
        description = "Show the brokers, and the nodes of replica sets. Change a replica set's leader or members.",
        synopsisSubcommandLabel = "[COMMAND]",
        footerHeading = "%nExamples:%n",
        footer = {
            "  admin.sh -n mq1:9876 cluster",
            "  admin.sh cluster handover n2",
            "  admin.sh cluster add n4@mq4:10912",
            "  admin.sh cluster remove n1",
            "  admin.sh -n mq2:9876 cluster accept-loss n2"
        })
final class ClusterCommand extends AdminSubcommand implements Callable<Integer> {
    @Mixin
    final JsonOption json = new JsonOption();

    /** Selects a replica set by its broker name. */
    static final class BrokerOption {
        @Option(
                names = {"-b", "--broker"},
                paramLabel = "NAME",
                description = "The replica set's brokerName, if there are several.")
        @Nullable
        String broker;
    }

    @Override
    public Integer call() throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            List<BrokerInfo> brokers;
            try {
                brokers = operations.brokers();
            } catch (KeelException e) {
                if (OperationsCaller.isLeaderless(e)) {
                    showLeaderless(operations);
                }
                throw e;
            }
            List<JSONObject> rows = new ArrayList<>();
            for (BrokerInfo broker : brokers) {
                rows.add(describe(operations, broker));
            }
            print(operations, rows);
        }
        return 0;
    }

    private void showLeaderless(OperationsCaller operations) throws IOException {
        List<ReplicaNodes.Node> nodes = new ReplicaNodes(admin, operations).reachable();
        if (!nodes.isEmpty()) {
            ReplicaNodes.Node node = nodes.get(0);
            print(
                    operations,
                    List.of(JSONObject.of(
                            "broker",
                            node.broker(),
                            "cluster",
                            node.cluster(),
                            "state",
                            "no leader",
                            "group",
                            node.group())));
        }
    }

    private static JSONObject describe(OperationsCaller operations, BrokerInfo broker) throws IOException {
        JSONObject row =
                JSONObject.of("broker", broker.name(), "cluster", broker.cluster(), "address", broker.address());
        try {
            row.put("state", operations.call(broker, "status", Map.of()).containsKey("refusal") ? "read-only" : "up");
            JSONObject cluster = operations.call(broker, "cluster", Map.of());
            OperationsCaller.objects(cluster, "brokers").stream()
                    .filter(each -> each.getBooleanValue("self"))
                    .forEach(self -> row.fluentPut("broker", self.get("name")).put("cluster", self.get("cluster")));
            return row.fluentPut("group", cluster.get("group"));
        } catch (KeelException e) {
            if (OperationsCaller.isNotApplicable(e)) {
                return row.fluentPut("state", "up, not KeelMQ");
            }
            if (OperationsCaller.isDown(e)) {
                return row.fluentPut("state", "no response");
            }
            throw e;
        }
    }

    private void print(OperationsCaller operations, List<JSONObject> rows) {
        if (json.on) {
            rows.forEach(operations::printJson);
            return;
        }
        Table brokers = new Table("BROKER", "CLUSTER", "ADDRESS", "STATE");
        Table nodes = new Table("BROKER", "NODE", "ADDRESS", "ROLE", "LAG", "PROBLEM");
        List<JSONObject> groups =
                rows.stream().filter(row -> row.get("group") != null).toList();
        rows.forEach(row -> brokers.add(
                row.get("broker"), row.get("cluster"), OperationsCaller.text(row, "address"), row.get("state")));
        for (JSONObject row : groups) {
            for (JSONObject node : OperationsCaller.objects(row.getJSONObject("group"), "nodes")) {
                nodes.add(
                        row.get("broker"),
                        node.get("id"),
                        node.get("address"),
                        node.get("role"),
                        node.containsKey("lagBytes") ? Units.bytes(node.getLongValue("lagBytes")) : "-",
                        OperationsCaller.text(node, "problem"));
            }
        }
        operations.print(brokers);
        if (!groups.isEmpty()) {
            operations.print("");
            operations.print(nodes);
        }
    }

    @Command(description = "Make another node the leader.")
    void handover(
            @Parameters(paramLabel = "NODE", arity = "0..1", description = "Default: a follower that has caught up.")
                    @Nullable
                    String node,
            @Mixin BrokerOption which,
            @Mixin JsonOption output)
            throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            String leader = new ReplicaSetChange(operations, which.broker).handOver(node);
            output.done(admin.terminal(), leader + " leads now.", "handover", "leader", leader);
        }
    }

    @Command(description = "Add a node that runs with an empty store, once it has copied the data.")
    void add(
            @Parameters(paramLabel = "ID@HOST:PORT", description = "As in its raftPeers.") String node,
            @Mixin BrokerOption which,
            @Mixin JsonOption output)
            throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            new ReplicaSetChange(operations, which.broker).changeMembers("cluster/add", node, true);
            output.done(
                    admin.terminal(),
                    "Added " + node
                            + ". Put it into every node's raftPeers, and its name service into the clients' list.",
                    "add",
                    "node",
                    node);
        }
    }

    @Command(description = "Remove a follower from its replica set. Asks first.")
    void remove(
            @Parameters(paramLabel = "NODE", description = "Its raftNodeId.") String node,
            @Mixin BrokerOption which,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption output)
            throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            confirmation.ask(admin.terminal(), "remove the node " + node + " from its replica set");
            new ReplicaSetChange(operations, which.broker).changeMembers("cluster/remove", node, false);
            output.done(
                    admin.terminal(),
                    "Removed " + node + ". Stop it, and take it out of every node's raftPeers.",
                    "remove",
                    "node",
                    node);
        }
    }

    @Command(
            name = "accept-loss",
            description = "Let a node with a damaged or missing Raft log vote again. Acknowledged messages that no"
                    + " running node has are lost. Asks first.")
    void acceptLoss(
            @Parameters(
                            paramLabel = "NODE",
                            description = "Its raftNodeId. Its name service must be among those of -n.")
                    String node,
            @Mixin BrokerOption which,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption output)
            throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            ReplicaNodes nodes = new ReplicaNodes(admin, operations);
            ReplicaNodes.Node found = nodes.find(node, which.broker);
            confirmation.ask(
                    admin.terminal(),
                    "give up the acknowledged messages that " + node + " has lost and no running node has");
            nodes.acceptLoss(found);
            output.done(
                    admin.terminal(),
                    found.id() + " takes part again, with what it still has.",
                    "accept-loss",
                    "node",
                    found.id());
        }
    }
}
