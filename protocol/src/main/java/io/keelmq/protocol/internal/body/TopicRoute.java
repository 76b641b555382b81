package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Encodes and decodes a topic's route: the brokers that have the topic, and their queue counts.
 *
 * @param orderTopicConf the queues that an operator has fixed for ordered messages, such as {@code
 *     broker-a:4;broker-b:4}
 */
public record TopicRoute(
        List<BrokerData> brokers,
        List<Queues> queues,
        @Nullable String orderTopicConf) {
    public TopicRoute(List<BrokerData> brokers, List<Queues> queues) {
        this(brokers, queues, null);
    }

    /** Describes a topic's queues on one broker. In {@code perm}, 4 is read and 2 is write. */
    public record Queues(String brokerName, int readQueues, int writeQueues, int perm, int sysFlag) {
        // RocketMQ's defaults for absent fields.
        private static final int DEFAULT_QUEUES = 16;
        private static final int DEFAULT_PERM = 6;

        JSONObject toJson() {
            return new JSONObject()
                    .fluentPut("brokerName", brokerName)
                    .fluentPut("perm", perm)
                    .fluentPut("readQueueNums", readQueues)
                    .fluentPut("topicSysFlag", sysFlag)
                    .fluentPut("writeQueueNums", writeQueues);
        }

        private static Queues fromJson(JSONObject json) {
            return of(JsonFields.text(json, "brokerName"), json);
        }

        /** Reads an entry of a route, or a topic's settings. */
        static Queues of(String brokerName, JSONObject json) {
            return new Queues(
                    brokerName,
                    JsonFields.int32(json, "readQueueNums", DEFAULT_QUEUES),
                    JsonFields.int32(json, "writeQueueNums", DEFAULT_QUEUES),
                    JsonFields.int32(json, "perm", DEFAULT_PERM),
                    JsonFields.int32(json, "topicSysFlag", 0));
        }
    }

    public static TopicRoute decode(byte[] body) {
        return JsonBody.decode(
                body,
                json -> new TopicRoute(
                        JsonFields.objects(json, "brokerDatas", BrokerData::fromJson),
                        JsonFields.objects(json, "queueDatas", Queues::fromJson),
                        json.get("orderTopicConf") instanceof String conf ? conf : null));
    }

    public byte[] encode() {
        return JsonBody.encode(new JSONObject()
                .fluentPut(
                        "brokerDatas", brokers.stream().map(BrokerData::toJson).toList())
                .fluentPut("filterServerTable", new JSONObject())
                .fluentPut("orderTopicConf", orderTopicConf)
                .fluentPut("queueDatas", queues.stream().map(Queues::toJson).toList()));
    }
}
