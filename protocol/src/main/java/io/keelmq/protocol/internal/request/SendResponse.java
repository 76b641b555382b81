package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameWriter;
import org.jspecify.annotations.Nullable;

/**
 * Encodes and decodes the acknowledgement of a send.
 *
 * @param offsetIds one per message, joined by commas
 * @param queueOffset the offset of the first message
 * @param flushed a KeelMQ extension: whether success means that the messages are flushed to disk
 */
public record SendResponse(String offsetIds, int queueId, long queueOffset, boolean flushed) {
    public static final String REGION = "DefaultRegion";

    private static final byte[] OFFSET_IDS =
            ByteSink.ascii("\"MSG_REGION\":\"" + REGION + "\",\"TRACE_ON\":\"true\",\"msgId\":\"");
    private static final byte[] QUEUE_ID = ByteSink.ascii("\",\"queueId\":\"");
    private static final byte[] QUEUE_OFFSET = ByteSink.ascii("\",\"queueOffset\":\"");
    private static final byte[] FORCED = ByteSink.ascii("\",\"forced\":\"true");
    private static final byte[] UNIQUE_KEY = ByteSink.ascii("\",\"transactionId\":\"");

    public static SendResponse decode(Fields fields) {
        return new SendResponse(
                fields.text("msgId"),
                fields.int32("queueId"),
                fields.int64("queueOffset"),
                fields.bool("forced", false));
    }

    /** Encodes the same fields that {@link #begin} and {@link #end} write. */
    public Frame encode(@Nullable String uniqueKey, @Nullable String recallHandle) {
        return Frame.success()
                .field("MSG_REGION", REGION)
                .field("TRACE_ON", true)
                .field("msgId", offsetIds)
                .field("queueId", queueId)
                .field("queueOffset", queueOffset)
                .field("forced", flushed ? "true" : null)
                .field("transactionId", uniqueKey)
                .field("recallHandle", recallHandle);
    }

    /** Adds a delayed message's recall handle. Call it right after writing the offset id. */
    public static void addRecallHandle(ByteSink out, String handle) {
        out.put(ByteSink.ascii("\",\"recallHandle\":\"" + handle));
    }

    /** Marks the send as flushed. Call it right after writing the offset ids. */
    public static void addFlushed(ByteSink out) {
        out.put(FORCED);
    }

    /** Writes a response up to the offset ids, which the caller adds, and returns where the response starts. */
    public static int begin(ByteSink out, int code, int opaque) {
        int start = FrameWriter.beginResponse(out, code, opaque);
        out.put(OFFSET_IDS);
        return start;
    }

    /** Writes the rest of the response. The message id is a range of {@code keys}, and may be empty. */
    public static void end(
            ByteSink out, int start, int queueId, long queueOffset, byte[] keys, int keyFrom, int keyTo) {
        out.put(QUEUE_ID).decimal(queueId).put(QUEUE_OFFSET).decimal(queueOffset);
        if (keyTo > keyFrom) {
            out.put(UNIQUE_KEY).escaped(keys, keyFrom, keyTo);
        }
        FrameWriter.endJson(out.int8('"'), start, 0);
    }
}
