package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.BrokerInfo;
import io.keelmq.client.KeelException;
import io.keelmq.client.KeelException.Reason;
import io.keelmq.tools.internal.ToolException;
import io.keelmq.tools.internal.Units;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/**
 * Implements {@code admin.sh doctor}, which runs each broker's health checks and prints the findings with their fixes.
 */
@Command(
        name = "doctor",
        description = "Check for common problems, and print a fix for each. The exit code is 1 if it finds any.",
        footerHeading = "%nExample:%n",
        footer = "  admin.sh doctor")
final class DoctorCommand extends AdminSubcommand implements Callable<Integer> {
    @Mixin
    final JsonOption json = new JsonOption();

    @Override
    public Integer call() throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            List<JSONObject> findings = new ArrayList<>();
            try {
                operations.forEachBroker(broker -> examine(operations, broker)
                        .forEach(finding -> findings.add(finding.fluentPut("broker", broker.name()))));
            } catch (KeelException e) { // a replica set without a leader has no route
                ReplicaNodes replicas = new ReplicaNodes(admin, operations);
                List<ReplicaNodes.Node> nodes = OperationsCaller.isLeaderless(e) ? replicas.reachable() : List.of();
                if (nodes.isEmpty()) {
                    throw e;
                }
                ReplicaNodes.Node node = nodes.get(0);
                OperationsCaller.objects(replicas.call(node.endpoint(), "doctor", Map.of()), "findings")
                        .forEach(finding -> findings.add(finding.fluentPut("broker", node.broker())));
            }
            for (JSONObject finding : findings) {
                finding.put(
                        "mend",
                        finding.getString("mend")
                                .replace("bin/admin.sh", "bin/admin.sh" + admin.options.asArguments(admin.terminal())));
                if (json.on) {
                    operations.printJson(finding);
                } else {
                    operations.print((finding.getBooleanValue("critical") ? "CRITICAL " : "WARNING ")
                            + finding.get("kind") + " on " + finding.get("broker"));
                    operations.print("  Cause: " + finding.get("cause"));
                    operations.print("  Fix:   " + finding.get("mend"));
                }
            }
            if (!findings.isEmpty()) {
                throw new ToolException("the doctor has " + Units.count(findings.size(), "finding"));
            }
            if (!json.on) {
                operations.print("The doctor has found nothing wrong.");
            }
        }
        return 0;
    }

    /** Reports an unreachable broker as a finding, because it probably advertises a wrong address. */
    private static List<JSONObject> examine(OperationsCaller operations, BrokerInfo broker) throws IOException {
        try {
            return OperationsCaller.objects(operations.call(broker, "doctor", Map.of()), "findings");
        } catch (KeelException e) {
            if (e.reason() != Reason.UNREACHABLE) {
                throw e;
            }
            return List.of(
                    JSONObject.of(
                            "kind",
                            "address-mismatch",
                            "critical",
                            true,
                            "cause",
                            "The name service responds, but " + e.getMessage() + ".",
                            "mend",
                            "Set brokerIP1 to an address that clients reach, and bindAddress to that or 0.0.0.0, then: bin/stop-broker.sh && bin/start-broker.sh -d"));
        }
    }
}
