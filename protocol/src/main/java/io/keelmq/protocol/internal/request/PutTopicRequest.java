package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/**
 * Encodes and decodes a request to create or update a topic.
 *
 * @param attributeChanges {@code +key=value} or {@code -key}, joined by commas; empty for no change
 */
public record PutTopicRequest(
        String topic,
        int readQueues,
        int writeQueues,
        int perm,
        String filterType,
        int sysFlag,
        boolean ordered,
        String attributeChanges) {
    private static final String SINGLE_TAG = "SINGLE_TAG";
    private static final int READ_AND_WRITE = 6;

    public static PutTopicRequest of(String topic, int queues, String attributeChanges) {
        return new PutTopicRequest(topic, queues, queues, READ_AND_WRITE, SINGLE_TAG, 0, false, attributeChanges);
    }

    public static PutTopicRequest decode(Fields fields) {
        return new PutTopicRequest(
                fields.text("topic"),
                fields.int32("readQueueNums"),
                fields.int32("writeQueueNums"),
                fields.int32("perm"),
                fields.text("topicFilterType", SINGLE_TAG),
                fields.int32("topicSysFlag", 0),
                fields.bool("order", false),
                fields.text("attributes", ""));
    }

    public Frame encode() {
        return Frame.request(RequestCode.PUT_TOPIC)
                .field("topic", topic)
                .field("defaultTopic", SendRequest.TEMPLATE_TOPIC)
                .field("readQueueNums", readQueues)
                .field("writeQueueNums", writeQueues)
                .field("perm", perm)
                .field("topicFilterType", filterType)
                .field("topicSysFlag", sysFlag)
                .field("order", ordered)
                .field("attributes", attributeChanges);
    }
}
