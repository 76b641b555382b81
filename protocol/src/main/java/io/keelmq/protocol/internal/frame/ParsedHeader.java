package io.keelmq.protocol.internal.frame;

import java.util.Arrays;

/** Holds the numbers of a frame's header, and where the names and values of its fields lie in the header's bytes. */
final class ParsedHeader {
    static final int MAX_FIELDS = 256;

    private static final int SPAN_INTS = 4;
    private static final int LETTERS = 26;

    final JsonHeaderLayout layout = new JsonHeaderLayout();

    int code;
    int flag;
    int opaque;
    int remarkFrom;
    int remarkTo;

    /** For each field: where its name starts and ends, where its value starts and ends. */
    private int[] spans = new int[16 * SPAN_INTS];

    private final int[] fieldOfLetter = new int[LETTERS];
    private int lettersPresent;
    private int fields;

    void clear() {
        layout.forget();
        fields = 0;
        lettersPresent = 0;
        flag = 0;
        opaque = 0;
        remarkFrom = 0;
        remarkTo = 0;
    }

    void addField(byte[] bytes, int nameFrom, int nameTo, int valueFrom, int valueTo) {
        if (fields == MAX_FIELDS) {
            throw new MalformedFrameException("a header has more than " + MAX_FIELDS + " fields");
        }
        int span = fields * SPAN_INTS;
        if (span == spans.length) {
            spans = Arrays.copyOf(spans, 2 * span);
        }
        spans[span] = nameFrom;
        spans[span + 1] = nameTo;
        spans[span + 2] = valueFrom;
        spans[span + 3] = valueTo;
        int letter = bytes[nameFrom] - 'a';
        if (nameTo - nameFrom == 1 && letter >= 0 && letter < LETTERS) {
            lettersPresent |= 1 << letter;
            fieldOfLetter[letter] = fields;
        }
        fields++;
    }

    int fieldCount() {
        return fields;
    }

    int field(char letter) {
        return (lettersPresent & (1 << (letter - 'a'))) == 0 ? FrameView.ABSENT : fieldOfLetter[letter - 'a'];
    }

    int nameFrom(int field) {
        return spans[field * SPAN_INTS];
    }

    int nameTo(int field) {
        return spans[field * SPAN_INTS + 1];
    }

    int valueFrom(int field) {
        return spans[field * SPAN_INTS + 2];
    }

    int valueTo(int field) {
        return spans[field * SPAN_INTS + 3];
    }
}
