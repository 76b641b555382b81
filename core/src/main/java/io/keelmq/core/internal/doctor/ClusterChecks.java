package io.keelmq.core.internal.doctor;

import io.keelmq.core.internal.cluster.ClusterDirectory;
import io.keelmq.core.internal.cluster.ReplicaSet;
import io.keelmq.core.internal.cluster.ReplicaSetStatus;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks for the doctor that the broker is registered with its name servers, and that its replica set is healthy. */
public record ClusterChecks(
        ClusterDirectory cluster, @Nullable ReplicaSet replicaSet) {
    private static final long MUCH_LAG_BYTES = 64 << 20;

    /** A follower has no consumers to check. */
    boolean isFollower() {
        return replicaSet != null && !replicaSet.isLeader();
    }

    private static void examine(ReplicaSetStatus status, List<DoctorFinding> findings) {
        if (status.leader() == null) {
            findings.add(
                    new DoctorFinding(
                            "no-leader",
                            true,
                            "The node " + status.node()
                                    + " knows of no leader, and without one nothing is sent or consumed.",
                            "Start a majority of the nodes, and let them reach each other. bin/admin.sh cluster shows which do not."));
        }
        for (ReplicaSetStatus.Node node : status.nodes()) {
            String id = node.peer().id();
            if (node.role() == ReplicaSetStatus.Role.UNREACHABLE) {
                findings.add(new DoctorFinding(
                        "node-unreachable",
                        false,
                        "The node " + id + " does not respond at " + node.peer().hostAndPort() + ": " + node.problem()
                                + ".",
                        status.leader() == null
                                ? "Start it with its store, which may have the only copy of some messages."
                                : "Start it, if need be with an empty store, or: bin/admin.sh cluster remove " + id));
            } else if (node.problem() != null) {
                findings.add(new DoctorFinding(
                        "node-not-ready",
                        false,
                        "The node " + id + " is not ready: " + node.problem() + ".",
                        "See its log."));
            } else if (node.role() == ReplicaSetStatus.Role.JOINING || node.lagBytes() > MUCH_LAG_BYTES) {
                findings.add(new DoctorFinding(
                        "replica-lag",
                        false,
                        "The node " + id
                                + (node.lagBytes() < 0
                                        ? " is copying the others' data."
                                        : " is " + (node.lagBytes() >> 20) + " MiB behind."),
                        "Wait. If it does not catch up, look at its disk and network."));
            }
        }
    }

    List<DoctorFinding> examine() {
        List<DoctorFinding> findings = new ArrayList<>();
        for (ClusterDirectory.NameServerStatus server : cluster.nameServers()) {
            String problem = server.problem();
            if (problem != null) {
                findings.add(
                        new DoctorFinding(
                                "not-registered",
                                false,
                                "The clients of the name server " + server.address() + " do not see this broker: "
                                        + problem + ".",
                                "Start that name server, or check namesrvAddr, namesrvUser, tls.enable and tls.client.trustCertPath in broker.conf."));
            }
        }
        if (replicaSet != null) {
            examine(replicaSet.status(), findings);
        }
        return findings;
    }
}
