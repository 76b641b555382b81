package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.protocol.internal.frame.Fields;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Describes a broker in a route or cluster listing: its name and the addresses of its replicas.
 *
 * @param addresses {@code host:port} by replica id; 0 is the master
 */
public record BrokerData(String cluster, String brokerName, Map<Long, String> addresses) {
    public static final long MASTER = 0;

    public Optional<String> master() {
        return Optional.ofNullable(addresses.get(MASTER));
    }

    public JSONObject toJson() {
        JSONObject byId = new JSONObject();
        addresses.forEach((id, address) -> byId.put(id.toString(), address));
        return new JSONObject()
                .fluentPut("brokerAddrs", byId)
                .fluentPut("brokerName", brokerName)
                .fluentPut("cluster", cluster)
                .fluentPut("enableActingMaster", false);
    }

    static BrokerData fromJson(JSONObject json) {
        Map<Long, String> addresses = new TreeMap<>();
        JsonFields.object(json, "brokerAddrs")
                .forEach((id, address) ->
                        addresses.put(Fields.parse("brokerAddrs", id, 0, Long.MAX_VALUE), String.valueOf(address)));
        return new BrokerData(JsonFields.text(json, "cluster", ""), JsonFields.text(json, "brokerName"), addresses);
    }
}
