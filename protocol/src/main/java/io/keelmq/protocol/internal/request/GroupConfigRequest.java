package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/** Encodes and decodes a request for a consumer group's settings. */
public record GroupConfigRequest(String group) {
    public static GroupConfigRequest decode(Fields fields) {
        return new GroupConfigRequest(fields.text("group"));
    }

    public Frame encode() {
        return Frame.request(RequestCode.GROUP_CONFIG).field("group", group);
    }
}
