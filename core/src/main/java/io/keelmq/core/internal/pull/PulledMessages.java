package io.keelmq.core.internal.pull;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * Holds the result of a pull. The records are slices of the mapped CommitLog, so the receiver must run {@code release} once
 * it has copied or sent them, and must not touch them afterwards.
 *
 * @param maxOffset the next offset to be written
 * @param records each slice has one or more whole records
 */
public record PulledMessages(
        Outcome outcome,
        long nextOffset,
        long minOffset,
        long maxOffset,
        List<ByteBuffer> records,
        int bytes,
        Runnable release) {
    public enum Outcome {
        FOUND,
        /** There were messages, but the filter took none. The consumer continues at the next offset. */
        NO_MATCH,
        /** There is no new message. */
        AT_END,
        /** The offset lies outside the queue. The next offset is the nearest one inside. */
        OUT_OF_RANGE,
        /** An operator has moved the group to the next offset. */
        OFFSET_RESET
    }
}
