package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/** Encodes and decodes a request to delete a consumer group and, optionally, its offsets. */
public record DeleteGroupRequest(String group, boolean withOffsets) {
    public static DeleteGroupRequest decode(Fields fields) {
        return new DeleteGroupRequest(fields.text("groupName"), fields.bool("cleanOffset", false));
    }

    public Frame encode() {
        return Frame.request(RequestCode.DELETE_GROUP).field("groupName", group).field("cleanOffset", withOffsets);
    }
}
