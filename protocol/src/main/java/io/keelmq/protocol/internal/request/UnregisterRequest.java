package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import org.jspecify.annotations.Nullable;

/** Takes a client out of a consumer group; without one it is a producer that leaves. */
public record UnregisterRequest(String clientId, @Nullable String consumerGroup) {
    public static UnregisterRequest decode(Fields fields) {
        return new UnregisterRequest(fields.text("clientID"), fields.find("consumerGroup"));
    }

    public Frame encode() {
        return Frame.request(RequestCode.UNREGISTER).field("clientID", clientId).field("consumerGroup", consumerGroup);
    }
}
