package io.keelmq.protocol.internal.request;

import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Frame;

/**
 * Encodes a request to send a message or a batch. The broker reads its header in place, through {@link SendField}.
 *
 * @param newTopicQueues how many queues the topic gets if this send creates it
 * @param queueId negative to let the broker choose
 * @param properties in the form of {@link PropertyBuffer#encode}
 * @param batch whether the body is a {@code BatchBody}
 */
public record SendRequest(
        String producerGroup,
        String topic,
        int newTopicQueues,
        int queueId,
        int sysFlag,
        long bornTimeMillis,
        int flag,
        String properties,
        int reconsumeTimes,
        boolean batch) {
    /** The topic whose route producers use for a topic that does not exist yet. */
    public static final String TEMPLATE_TOPIC = "TBW102";

    public Frame encode(byte[] body) {
        return encode(batch ? RequestCode.SEND_BATCH : RequestCode.SEND, body);
    }

    public Frame encode(int code, byte[] body) {
        return Frame.request(code)
                .field(SendField.PRODUCER_GROUP.nameIn(code), producerGroup)
                .field(SendField.TOPIC.nameIn(code), topic)
                .field(SendField.TEMPLATE_TOPIC.nameIn(code), TEMPLATE_TOPIC)
                .field(SendField.NEW_TOPIC_QUEUES.nameIn(code), newTopicQueues)
                .field(SendField.QUEUE_ID.nameIn(code), queueId)
                .field(SendField.SYS_FLAG.nameIn(code), sysFlag)
                .field(SendField.BORN_TIME.nameIn(code), bornTimeMillis)
                .field(SendField.FLAG.nameIn(code), flag)
                .field(SendField.PROPERTIES.nameIn(code), properties)
                .field(SendField.RECONSUME_TIMES.nameIn(code), reconsumeTimes)
                .field(SendField.BATCH.nameIn(code), batch)
                .body(body);
    }
}
