package io.keelmq.protocol.internal.frame;

import io.keelmq.message.internal.TextTemplate;

/**
 * Remembers the text of a parsed JSON header, so that the next one need not be parsed if it differs only in its
 * opaque and in the text of its fields. It records a header only if the one before had the same length.
 */
final class JsonHeaderLayout {
    static final int NONE = -1;

    private static final int LONGEST_ESCAPE_BYTES = 6;

    private final TextTemplate template = new TextTemplate((byte) '"', (byte) '\\');
    private int lastLength;
    private boolean recording;
    private boolean usable;

    /** The opaque's digits are in [opaqueFrom, opaqueTo). */
    int opaqueFrom;

    int opaqueTo;

    /** The first backslash of the one string that has escapes, or {@link #NONE}. */
    int firstEscape;

    boolean matches(byte[] header, int length) {
        return usable && template.matches(header, length);
    }

    void forget() {
        usable = false;
    }

    /** Takes a header before it is parsed. */
    void begin(byte[] header, int length) {
        recording = length == lastLength && length <= TextTemplate.MAX_BYTES;
        lastLength = recording ? NONE : length;
        opaqueFrom = NONE;
        firstEscape = NONE;
        if (recording) {
            template.reset(header, length);
        }
    }

    /** Lets a field's text differ, apart from its escapes. The range is as in the header before it was parsed. */
    void addFieldText(int from, int to) {
        if (recording) {
            template.setVariable(from, to, true);
            for (int at = from; at < to; at++) {
                if (template.sample()[at] == '\\') {
                    template.setVariable(at, Math.min(to, at + LONGEST_ESCAPE_BYTES), false);
                }
            }
        }
    }

    void addEscapedString(int backslash) {
        recording &= firstEscape == NONE;
        firstEscape = backslash;
    }

    void setOpaque(int from, int to) {
        opaqueFrom = from;
        opaqueTo = to;
    }

    /** Reports that the header was well-formed. */
    void end() {
        usable = recording && opaqueFrom != NONE && template.sample()[opaqueFrom] != '"';
        if (usable) {
            template.setVariable(opaqueFrom, opaqueTo, true);
        }
    }
}
