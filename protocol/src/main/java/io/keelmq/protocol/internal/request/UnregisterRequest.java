package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import org.jspecify.annotations.Nullable;

/** Encodes and decodes a client's request to leave a consumer group or a producer group. */
public record UnregisterRequest(
        String clientId,
        @Nullable String consumerGroup,
        @Nullable String producerGroup) {
    public static UnregisterRequest decode(Fields fields) {
        return new UnregisterRequest(
                fields.text("clientID"), groupIn(fields, "consumerGroup"), groupIn(fields, "producerGroup"));
    }

    /** The C++ client sends an empty name for the kind of group that it is not in. */
    private static @Nullable String groupIn(Fields fields, String name) {
        String group = fields.text(name, "");
        return group.isEmpty() ? null : group;
    }

    public Frame encode() {
        return Frame.request(RequestCode.UNREGISTER)
                .field("clientID", clientId)
                .field("consumerGroup", consumerGroup)
                .field("producerGroup", producerGroup);
    }
}
