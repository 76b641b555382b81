package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/** Encodes and decodes the response to any request for a queue offset. */
public record OffsetResponse(long offset) {
    public static OffsetResponse decode(Fields fields) {
        return new OffsetResponse(fields.int64("offset"));
    }

    public Frame encode() {
        return Frame.success().field("offset", offset);
    }
}
