package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import java.util.List;

/** Encodes and decodes the response bodies that are a single list of topic names or client ids. */
public enum NameList {
    TOPICS("topicList"),
    CLIENT_IDS("consumerIdList");

    private final String key;

    NameList(String key) {
        this.key = key;
    }

    public List<String> decode(byte[] body) {
        return JsonBody.decode(body, json -> JsonFields.texts(json, key));
    }

    public byte[] encode(List<String> names) {
        return JsonBody.encode(JSONObject.of(key, names));
    }
}
