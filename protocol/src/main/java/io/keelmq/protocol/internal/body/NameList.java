package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import java.util.List;

/** A body that is one list of names. */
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
