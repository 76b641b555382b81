package io.keelmq.protocol.internal.request;

import io.keelmq.common.internal.model.KeyQueues;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Encodes and decodes KeelMQ's request for the queues over which a topic's ordering keys are hashed.
 *
 * @param proposal the layout that the broker stores if it has none; null for a plain query
 * @param newTopicQueues the queue count if the proposal creates the topic, as in a send
 */
public record KeyQueuesRequest(String topic, @Nullable KeyQueues proposal, int newTopicQueues) {
    private static final String FIELD = "keyQueues";

    public static KeyQueuesRequest decode(Fields fields) {
        return new KeyQueuesRequest(
                fields.text("topic"), decodeQueues(fields).orElse(null), fields.int32("defaultTopicQueueNums", 0));
    }

    public Frame encode() {
        return Frame.request(RequestCode.KEY_QUEUES)
                .field("topic", topic)
                .field(FIELD, proposal == null ? null : proposal.toString())
                .field("defaultTopicQueueNums", newTopicQueues);
    }

    public static Frame response(Optional<KeyQueues> stored) {
        return Frame.success().field(FIELD, stored.map(KeyQueues::toString).orElse(null));
    }

    /** Reads the layout from a request or a response. */
    public static Optional<KeyQueues> decodeQueues(Fields fields) {
        return Optional.ofNullable(fields.find(FIELD))
                .map(text -> KeyQueues.parse(text)
                        .orElseThrow(
                                () -> ProtocolException.invalidFormat(FIELD + " must be like broker-a:4;broker-b:4")));
    }
}
