package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;

/**
 * Identifies a version of a broker's topic table, so that a name server can detect changes.
 *
 * @param stateVersion if two addresses register under one broker name, the higher state version wins
 */
public record DataVersion(long counter, long stateVersion, long timestamp) {
    public static DataVersion decode(byte[] body) {
        return JsonBody.decode(body, DataVersion::fromJson);
    }

    static DataVersion fromJson(JSONObject json) {
        return new DataVersion(
                JsonFields.int64(json, "counter", 0),
                JsonFields.int64(json, "stateVersion", 0),
                JsonFields.int64(json, "timestamp", 0));
    }

    JSONObject toJson() {
        return JSONObject.of("counter", counter, "stateVersion", stateVersion, "timestamp", timestamp);
    }

    public byte[] encode() {
        return JsonBody.encode(toJson());
    }
}
