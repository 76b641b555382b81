package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/** Encodes and decodes a request for a consumer group's members, and the broker's notice that they have changed. */
public record ConsumerGroupRequest(String group) {
    public static ConsumerGroupRequest decode(Fields fields) {
        return new ConsumerGroupRequest(fields.text("consumerGroup"));
    }

    /** Returns whether a notice also says that an operator has reset the group's offsets. */
    public static boolean isResetNotice(Fields notice) {
        return notice.bool("reset", false);
    }

    public Frame encodeReset() {
        return encode(RequestCode.MEMBERS_CHANGED).field("reset", true);
    }

    public Frame encode(int code) {
        return Frame.request(code).field("consumerGroup", group);
    }
}
