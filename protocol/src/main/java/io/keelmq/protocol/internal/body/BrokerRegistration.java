package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.BrokerIdentity;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;

/**
 * Encodes and decodes the request with which a broker registers itself and its topics with a name server. The topics
 * are added to those registered earlier.
 *
 * @param heartbeatTimeoutMillis how long the broker may be silent before the name server drops it
 */
public record BrokerRegistration(
        BrokerIdentity broker,
        DataVersion version,
        Map<String, TopicRoute.Queues> topics,
        long heartbeatTimeoutMillis) {
    private static final long USUAL_SILENCE_MILLIS = 120_000;

    public static BrokerRegistration decode(Fields fields, byte[] body) {
        BrokerIdentity broker = BrokerIdentity.decode(fields);
        int crc = fields.int32("bodyCrc32", 0);
        if (fields.bool("compressed", false) || (crc != 0 && crc != crcOf(body))) {
            throw ProtocolException.invalidFormat("the registration is compressed, or does not match its checksum");
        }
        return JsonBody.decode(body, json -> {
            JSONObject wrapper = JsonFields.optionalObject(json, "topicConfigSerializeWrapper");
            JSONObject table = JsonFields.optionalObject(wrapper, "topicConfigTable");
            Map<String, TopicRoute.Queues> topics = new HashMap<>();
            for (String name : table.keySet()) {
                topics.put(name, TopicRoute.Queues.of(broker.name(), JsonFields.object(table, name)));
            }
            return new BrokerRegistration(
                    broker,
                    DataVersion.fromJson(JsonFields.optionalObject(wrapper, "dataVersion")),
                    topics,
                    fields.int64("heartbeatTimeoutMillis", USUAL_SILENCE_MILLIS));
        });
    }

    public Frame encode() {
        JSONObject table = new JSONObject();
        topics.forEach((name, queues) -> table.put(name, queues.toJson().fluentPut("topicName", name)));
        byte[] body = JsonBody.encode(JSONObject.of(
                "filterServerList",
                List.of(),
                "topicConfigSerializeWrapper",
                JSONObject.of("dataVersion", version.toJson(), "topicConfigTable", table)));
        return broker.encode(RequestCode.REGISTER_BROKER)
                .field("haServerAddr", broker.address())
                .field("compressed", false)
                .field("bodyCrc32", crcOf(body))
                .field("heartbeatTimeoutMillis", heartbeatTimeoutMillis)
                .body(body);
    }

    private static int crcOf(byte[] body) {
        CRC32 crc = new CRC32();
        crc.update(body);
        return (int) crc.getValue() & Integer.MAX_VALUE;
    }
}
