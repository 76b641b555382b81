package io.keelmq.broker.internal.api;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.nameservice.Cluster;
import java.util.List;

/** The brokers that this one knows of. */
public record ClusterOperations(Cluster cluster) {
    public void addTo(Operations operations) {
        operations.read("cluster", Need.MONITOR, this::describe);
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
        return JSONObject.of("brokers", brokers, "nameServers", nameServers);
    }
}
