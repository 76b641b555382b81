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
import picocli.CommandLine.ParentCommand;

@Command(
        name = "cluster",
        description = "Show the brokers, and the nodes of replicated groups. Change a group's leader or members.",
        synopsisSubcommandLabel = "[COMMAND]",
        footerHeading = "%nExamples:%n",
        footer = {
            "  admin.sh -n mq1:9876 cluster",
            "  admin.sh cluster handover n2",
            "  admin.sh cluster add n4@mq4:10912",
            "  admin.sh cluster remove n1",
            "  admin.sh -n mq2:9876 cluster accept-loss n2"
        })
final class ClusterCommand implements Callable<Integer> {
    @ParentCommand
    @SuppressWarnings("NullAway.Init")
    AdminMain admin;

    @Mixin
    final JsonOption json = new JsonOption();

    /** Which group is meant. */
    static final class Which {
        @Option(
                names = {"-b", "--broker"},
                paramLabel = "NAME",
                description = "The group's brokerName, if there are several.")
        @Nullable
        String broker;
    }

    @Override
    public Integer call() throws IOException {
        try (Operator operator = new Operator(admin)) {
            List<BrokerInfo> brokers;
            try {
                brokers = operator.brokers();
            } catch (KeelException e) {
                if (Operator.isLeaderless(e)) {
                    showLeaderless(operator);
                }
                throw e;
            }
            List<JSONObject> rows = new ArrayList<>();
            for (BrokerInfo broker : brokers) {
                rows.add(describe(operator, broker));
            }
            print(operator, rows);
        }
        return 0;
    }

    private void showLeaderless(Operator operator) throws IOException {
        List<ReplicaNodes.Node> nodes = new ReplicaNodes(admin, operator).reachable();
        if (!nodes.isEmpty()) {
            ReplicaNodes.Node node = nodes.get(0);
            print(
                    operator,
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

    private static JSONObject describe(Operator operator, BrokerInfo broker) throws IOException {
        JSONObject row =
                JSONObject.of("broker", broker.name(), "cluster", broker.cluster(), "address", broker.address());
        try {
            row.put("state", operator.call(broker, "status", Map.of()).containsKey("refusal") ? "read-only" : "up");
            JSONObject cluster = operator.call(broker, "cluster", Map.of());
            Operator.objects(cluster, "brokers").stream()
                    .filter(each -> each.getBooleanValue("self"))
                    .forEach(self -> row.fluentPut("broker", self.get("name")).put("cluster", self.get("cluster")));
            return row.fluentPut("group", cluster.get("group"));
        } catch (KeelException e) {
            if (Operator.isNotApplicable(e)) {
                return row.fluentPut("state", "up, not KeelMQ");
            }
            if (Operator.isDown(e)) {
                return row.fluentPut("state", "no answer");
            }
            throw e;
        }
    }

    private void print(Operator operator, List<JSONObject> rows) {
        if (json.on) {
            rows.forEach(operator::printJson);
            return;
        }
        Table brokers = new Table("BROKER", "CLUSTER", "ADDRESS", "STATE");
        Table nodes = new Table("BROKER", "NODE", "ADDRESS", "ROLE", "LAG", "PROBLEM");
        List<JSONObject> groups =
                rows.stream().filter(row -> row.get("group") != null).toList();
        rows.forEach(row ->
                brokers.add(row.get("broker"), row.get("cluster"), Operator.text(row, "address"), row.get("state")));
        for (JSONObject row : groups) {
            for (JSONObject node : Operator.objects(row.getJSONObject("group"), "nodes")) {
                nodes.add(
                        row.get("broker"),
                        node.get("id"),
                        node.get("address"),
                        node.get("role"),
                        node.containsKey("lagBytes") ? Units.bytes(node.getLongValue("lagBytes")) : "-",
                        Operator.text(node, "problem"));
            }
        }
        operator.print(brokers);
        if (!groups.isEmpty()) {
            operator.print("");
            operator.print(nodes);
        }
    }

    @Command(description = "Make another node the leader.")
    void handover(
            @Parameters(paramLabel = "NODE", arity = "0..1", description = "Default: a follower that has caught up.")
                    @Nullable
                    String node,
            @Mixin Which which,
            @Mixin JsonOption output)
            throws IOException {
        try (Operator operator = new Operator(admin)) {
            String leader = new GroupChange(operator, which.broker).handOver(node);
            output.done(admin.terminal(), leader + " leads now.", "handover", "leader", leader);
        }
    }

    @Command(description = "Add a node that runs with an empty store, once it has copied the data.")
    void add(
            @Parameters(paramLabel = "ID@HOST:PORT", description = "As in its raftPeers.") String node,
            @Mixin Which which,
            @Mixin JsonOption output)
            throws IOException {
        try (Operator operator = new Operator(admin)) {
            new GroupChange(operator, which.broker).changeMembers("cluster/add", node, true);
            output.done(
                    admin.terminal(),
                    "Added " + node
                            + ". Put it into every node's raftPeers, and its name service into the clients' list.",
                    "add",
                    "node",
                    node);
        }
    }

    @Command(description = "Take a follower out of its group. Asks first.")
    void remove(
            @Parameters(paramLabel = "NODE", description = "Its raftNodeId.") String node,
            @Mixin Which which,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption output)
            throws IOException {
        try (Operator operator = new Operator(admin)) {
            confirmation.ask(admin.terminal(), "remove the node " + node + " from its group");
            new GroupChange(operator, which.broker).changeMembers("cluster/remove", node, false);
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
            @Mixin Which which,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption output)
            throws IOException {
        try (Operator operator = new Operator(admin)) {
            ReplicaNodes nodes = new ReplicaNodes(admin, operator);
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
