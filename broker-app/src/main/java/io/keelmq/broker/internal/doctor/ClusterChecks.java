package io.keelmq.broker.internal.doctor;

import io.keelmq.broker.internal.nameservice.Cluster;
import io.keelmq.broker.internal.nameservice.Registrar;
import java.util.ArrayList;
import java.util.List;

/** The broker's place among others. */
public record ClusterChecks(Cluster cluster) {
    List<Finding> examine() {
        List<Finding> findings = new ArrayList<>();
        for (Registrar registrar : cluster.registrars()) {
            String problem = registrar.problem();
            if (problem != null) {
                findings.add(new Finding(
                        "not-registered",
                        false,
                        "The clients of the name server " + registrar.server() + " do not see this broker: " + problem
                                + ".",
                        "Start that name server, or check namesrvAddr, namesrvUser and tls.enable in broker.conf."));
            }
        }
        return findings;
    }
}
