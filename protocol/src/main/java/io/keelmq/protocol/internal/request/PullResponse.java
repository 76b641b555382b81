package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameWriter;

/**
 * Encodes and decodes the header of a pull response with code 0, 19, 20 or 21. The body holds the stored records.
 *
 * @param maxOffset the next offset to be written
 */
public record PullResponse(long nextOffset, long minOffset, long maxOffset) {
    /** The remark of a response with code 21 after an operator's offset reset. */
    public static final String RESET = "OFFSET_RESET";

    private static final byte[] NEXT = ByteSink.ascii("\"nextBeginOffset\":\"");
    private static final byte[] MIN = ByteSink.ascii("\",\"minOffset\":\"");
    private static final byte[] MAX = ByteSink.ascii("\",\"maxOffset\":\"");
    private static final byte[] REST =
            ByteSink.ascii("\",\"suggestWhichBrokerId\":\"0\",\"topicSysFlag\":\"0\",\"groupSysFlag\":\"0\"");

    public static PullResponse decode(Fields fields) {
        return new PullResponse(fields.int64("nextBeginOffset"), fields.int64("minOffset"), fields.int64("maxOffset"));
    }

    public Frame encodeReset() {
        return Frame.response(ResponseCode.PULL_OFFSET_MOVED)
                .remark(RESET)
                .field("nextBeginOffset", nextOffset)
                .field("minOffset", minOffset)
                .field("maxOffset", maxOffset)
                .field("suggestWhichBrokerId", 0);
    }

    /** Writes everything but the body. */
    public void writeHeader(ByteSink out, int code, int opaque, int bodyBytes) {
        int start = FrameWriter.beginResponse(out, code, opaque);
        out.put(NEXT)
                .decimal(nextOffset)
                .put(MIN)
                .decimal(minOffset)
                .put(MAX)
                .decimal(maxOffset)
                .put(REST);
        FrameWriter.endJson(out, start, bodyBytes);
    }
}
