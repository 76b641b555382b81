package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/** Encodes and decodes the response that gives the store time of a queue's first message; -1 for an empty queue. */
public record StoreTimeResponse(long epochMillis) {
    public static StoreTimeResponse decode(Fields fields) {
        return new StoreTimeResponse(fields.int64("timestamp"));
    }

    public Frame encode() {
        return Frame.success().field("timestamp", epochMillis);
    }
}
