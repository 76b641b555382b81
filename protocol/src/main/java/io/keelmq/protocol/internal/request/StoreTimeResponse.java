package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/** When a queue's first message was stored; -1 if it has none. */
public record StoreTimeResponse(long epochMillis) {
    public static StoreTimeResponse decode(Fields fields) {
        return new StoreTimeResponse(fields.int64("timestamp"));
    }

    public Frame encode() {
        return Frame.success().field("timestamp", epochMillis);
    }
}
