package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import org.jspecify.annotations.Nullable;

/** Encodes and decodes a request for the message at a CommitLog offset, which is the last 16 digits of an offset id. */
public record ViewMessageRequest(@Nullable String topic, long position) {
    public static ViewMessageRequest decode(Fields fields) {
        return new ViewMessageRequest(fields.find("topic"), fields.int64("offset"));
    }

    public Frame encode() {
        return Frame.request(RequestCode.VIEW_MESSAGE).field("topic", topic).field("offset", position);
    }
}
