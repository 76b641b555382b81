package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.ProtocolException;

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

    private static final int WORDS_READ = 7;

    public static int reviveQueue(boolean ordered) {
        return ordered ? ORDERED : 0;
    }

    public String encode() {
        return firstOffset + " " + popTimeMillis + " " + invisibleMillis + " " + reviveQueue(ordered) + " "
                + source.marker() + " " + brokerName + " " + queueId + " " + offset;
    }

    /** Takes the offset from the request's separate field. */
    public static PopHandle decode(String text, long offset) {
        int[] ends = new int[WORDS_READ];
        for (int word = 0, from = 0; word < WORDS_READ; from = ends[word++] + 1) {
            if (from > text.length()) {
                throw notAHandle();
            }
            int space = text.indexOf(' ', from);
            ends[word] = space < 0 ? text.length() : space;
        }
        try {
            return new PopHandle(
                    Long.parseLong(text, 0, ends[0], 10),
                    number(text, ends, 1),
                    number(text, ends, 2),
                    number(text, ends, 3) == ORDERED,
                    PopSource.of(text.substring(ends[3] + 1, ends[4])),
                    text.substring(ends[4] + 1, ends[5]),
                    (int) number(text, ends, 6),
                    offset);
        } catch (NumberFormatException e) {
            throw notAHandle();
        }
    }

    private static long number(String text, int[] ends, int word) {
        return Long.parseLong(text, ends[word - 1] + 1, ends[word], 10);
    }

    private static ProtocolException notAHandle() {
        return ProtocolException.invalidFormat("the field extraInfo is not the handle of a popped message");
    }
}
