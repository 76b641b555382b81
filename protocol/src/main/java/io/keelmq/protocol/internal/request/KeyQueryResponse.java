package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/**
 * Encodes and decodes the header of a key lookup's response, which says how far the IndexFile was up to date.
 *
 * @param truncated a KeelMQ extension: whether more messages match than were returned
 */
public record KeyQueryResponse(long indexedTimeMillis, long indexedPosition, boolean truncated) {
    public static KeyQueryResponse decode(Fields fields) {
        return new KeyQueryResponse(
                fields.int64("indexLastUpdateTimestamp", 0),
                fields.int64("indexLastUpdatePhyoffset", 0),
                fields.bool("truncated", false));
    }

    public Frame encode(int code) {
        return Frame.response(code)
                .field("indexLastUpdateTimestamp", indexedTimeMillis)
                .field("indexLastUpdatePhyoffset", indexedPosition)
                .field("truncated", truncated);
    }
}
