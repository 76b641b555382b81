package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Encodes and decodes a name service's list of all brokers. */
public record ClusterInfo(List<BrokerData> brokers) {
    public static ClusterInfo decode(byte[] body) {
        return JsonBody.decode(body, json -> {
            JSONObject table = JsonFields.object(json, "brokerAddrTable");
            return new ClusterInfo(table.keySet().stream()
                    .map(name -> BrokerData.fromJson(JsonFields.object(table, name)))
                    .toList());
        });
    }

    public byte[] encode() {
        JSONObject byName = new JSONObject();
        Map<String, List<String>> byCluster = new TreeMap<>();
        for (BrokerData broker : brokers) {
            byName.put(broker.brokerName(), broker.toJson());
            byCluster
                    .computeIfAbsent(broker.cluster(), cluster -> new ArrayList<>())
                    .add(broker.brokerName());
        }
        return JsonBody.encode(JSONObject.of("brokerAddrTable", byName, "clusterAddrTable", byCluster));
    }
}
