package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import java.util.Map;
import java.util.TreeMap;

/**
 * Encodes and decodes the response body that lists the settings of all topics or all consumer groups. It is never
 * paged.
 */
public enum ConfigTable {
    TOPICS("topicConfigTable"),
    GROUPS("subscriptionGroupTable");

    private final String key;

    ConfigTable(String key) {
        this.key = key;
    }

    public Map<String, JSONObject> decode(byte[] body) {
        return JsonBody.decode(body, json -> {
            JSONObject table = JsonFields.object(json, key);
            Map<String, JSONObject> configs = new TreeMap<>();
            table.keySet().forEach(name -> configs.put(name, JsonFields.object(table, name)));
            return configs;
        });
    }

    public byte[] encode(Map<String, Map<String, Object>> configs, long version, long sinceMillis) {
        return encode(configs, Map.of(), version, sinceMillis);
    }

    /** Encodes the table with additional top-level fields. */
    public byte[] encode(
            Map<String, Map<String, Object>> configs, Map<String, Object> further, long version, long sinceMillis) {
        JSONObject json = JSONObject.of("dataVersion", new DataVersion(version, 0, sinceMillis).toJson());
        json.putAll(further);
        return JsonBody.encode(json.fluentPut(key, configs));
    }
}
