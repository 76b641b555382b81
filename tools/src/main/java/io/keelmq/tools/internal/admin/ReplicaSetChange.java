package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.BrokerInfo;
import io.keelmq.client.KeelException;
import io.keelmq.tools.internal.ToolException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Asks a replica set's leader for a leadership transfer or a membership change, and waits for the outcome. Without a
 * {@code brokerName}, the cluster must have only one broker.
 */
record ReplicaSetChange(
        OperationsCaller operations, @Nullable String brokerName) {
    private static final long POLL_MILLIS = 100;
    private static final long NO_LEADER_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(20);

    /** Returns the new leader. */
    String handOver(@Nullable String node) throws IOException {
        JSONObject group = requestAndAwait("cluster/handover", node);
        String leader = group.getString("leader");
        if (node != null && !leader.equalsIgnoreCase(node.strip())) {
            throw new ToolException(leader + " has been elected instead; try again");
        }
        return leader;
    }

    void changeMembers(String operation, String node, boolean isMemberAfterwards) throws IOException {
        String id = node.strip().replaceFirst("@.*", "");
        if (OperationsCaller.objects(requestAndAwait(operation, node), "nodes").stream()
                        .anyMatch(member -> id.equalsIgnoreCase(member.getString("id")))
                != isMemberAfterwards) {
            throw new ToolException("the leader has changed before it was done; try again");
        }
    }

    /** Returns the replica set's status after the change, as its leader reports it. */
    private JSONObject requestAndAwait(String operation, @Nullable String node) throws IOException {
        BrokerInfo broker = selectBroker();
        String asked = operations
                .call(broker, operation, OperationsCaller.parameters("node", node))
                .getString("node");
        for (long lastProgressNanos = System.nanoTime();
                System.nanoTime() - lastProgressNanos < NO_LEADER_TIMEOUT_NANOS;
                pause()) {
            JSONObject group = fetchStatus(broker);
            if (group != null) {
                lastProgressNanos = System.nanoTime();
                JSONObject change = asked.equals(group.get("node")) ? group.getJSONObject("change") : null;
                if (change != null && change.containsKey("problem")) {
                    throw new ToolException("could not " + change.get("what") + ": " + change.get("problem"));
                }
                if (change == null || change.getBooleanValue("over")) {
                    return group;
                }
            }
        }
        throw new ToolException("the replica set has had no leader since the request; see 'cluster'");
    }

    /** Returns null while the replica set has no leader. */
    private @Nullable JSONObject fetchStatus(BrokerInfo broker) throws IOException {
        try {
            var unused = operations.brokers(); // refreshes the leader's address
            JSONObject group = operations.call(broker, "cluster", Map.of()).getJSONObject("group");
            return group.get("node").equals(group.get("leader")) ? group : null;
        } catch (KeelException e) {
            if (e.isTemporary()) {
                return null;
            }
            throw e;
        }
    }

    private BrokerInfo selectBroker() throws IOException {
        List<BrokerInfo> brokers = operations.brokers().stream()
                .filter(broker -> brokerName == null || broker.name().equals(brokerName))
                .toList();
        if (brokers.size() != 1) {
            throw new ToolException(
                    brokers.isEmpty()
                            ? "the name service knows no broker " + brokerName
                            : "there are several brokers; choose one with --broker");
        }
        return brokers.get(0);
    }

    private static void pause() throws InterruptedIOException {
        try {
            Thread.sleep(POLL_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted; the change continues");
        }
    }
}
