package io.keelmq.message.internal;

import static io.keelmq.message.internal.PropertyBuffer.NAME_END;
import static io.keelmq.message.internal.PropertyBuffer.VALUE_END;

import java.util.Arrays;

/** Remembers what parsing one text of properties gave, for later texts that differ from it only in their values. */
final class PropertyLayout {
    final int[] valueFrom = new int[PropertyBuffer.NAMES];
    final int[] valueTo = new int[PropertyBuffer.NAMES];
    int present;
    int length;

    private final TextTemplate template = new TextTemplate(VALUE_END, VALUE_END);
    private boolean usable;

    boolean matches(byte[] text, int bytes) {
        return usable && template.matches(text, bytes);
    }

    /** Takes the text before it is parsed. */
    void setSample(byte[] text, int bytes) {
        template.reset(text, bytes);
        for (int pair = 0; pair < bytes; ) {
            int pairEnd = ByteSearch.indexOf(text, pair, bytes, VALUE_END);
            int nameEnd = ByteSearch.indexOf(text, pair, pairEnd, NAME_END);
            template.setVariable(Math.min(nameEnd + 1, pairEnd), pairEnd, true);
            pair = pairEnd + 1;
        }
    }

    /** Takes the result of parsing the sample. It is of no use if pairs moved, because one before them was dropped. */
    void setResult(byte[] parsed, int parsedLength, int names, int[] from, int[] to) {
        int compared = Math.max(0, parsedLength - 1); // the sample may lack its last separator
        usable = Arrays.equals(parsed, 0, compared, template.sample(), 0, compared);
        length = parsedLength;
        present = names;
        System.arraycopy(from, 0, valueFrom, 0, from.length);
        System.arraycopy(to, 0, valueTo, 0, to.length);
    }
}
