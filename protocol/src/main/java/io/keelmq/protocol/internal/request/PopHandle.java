package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.frame.Fields;

/**
 * Encodes and decodes the receipt handle with which a consumer acknowledges a popped message. Clients build it from the
 * pop response.
 */
public record PopHandle(
        long firstOffset,
        long popTimeMillis,
        long invisibleMillis,
        boolean ordered,
        PopSource source,
        String brokerName,
        int queueId,
        long offset) {
    /** The value of the field {@code reviveQid} for an ordered pop. */
    public static final int ORDERED = 999;

    public static int reviveQueue(boolean ordered) {
        return ordered ? ORDERED : 0;
    }

    public String encode() {
        return firstOffset + " " + popTimeMillis + " " + invisibleMillis + " " + reviveQueue(ordered) + " "
                + source.marker() + " " + brokerName + " " + queueId + " " + offset;
    }

    /** Takes the offset from the request's separate field. */
    public static PopHandle decode(String text, long offset) {
        String[] words = text.split(" ", 9);
        if (words.length < 7) {
            throw ProtocolException.invalidFormat("the field extraInfo is not the handle of a popped message");
        }
        return new PopHandle(
                number(words[0]),
                number(words[1]),
                number(words[2]),
                number(words[3]) == ORDERED,
                PopSource.of(words[4]),
                words[5],
                (int) number(words[6]),
                offset);
    }

    private static long number(String word) {
        return Fields.parse("extraInfo", word, Long.MIN_VALUE, Long.MAX_VALUE);
    }
}
