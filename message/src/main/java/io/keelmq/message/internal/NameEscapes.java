package io.keelmq.message.internal;

import java.util.HexFormat;

/**
 * Escapes a topic or group name that is stored inside other text, such as a property value. A separator becomes a
 * backslash and two hex digits. The names that RocketMQ allows contain no separator, so they are stored unchanged.
 */
public final class NameEscapes {
    private static final char ESCAPE = '\\';

    /** The property separators, and the characters that join names in lease ids, offset changes and config files. */
    private static final String SEPARATORS = "\1\2@ ";

    private NameEscapes() {}

    public static String escape(String name) {
        return escape(name, SEPARATORS);
    }

    /** Escapes the backslash and the given ASCII characters. */
    static String escape(String name, String separators) {
        StringBuilder text = null; // most names need no escape, and so no copy
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            if (c == ESCAPE || separators.indexOf(c) >= 0) {
                text = text != null ? text : new StringBuilder().append(name, 0, i);
                text.append(ESCAPE).append(HexFormat.of().toHexDigits((byte) c));
            } else if (text != null) {
                text.append(c);
            }
        }
        return text == null ? name : text.toString();
    }

    /** Reverses {@link #escape}. A backslash without two hex digits stays, since a client may have set the text. */
    public static String unescape(String text) {
        if (text.indexOf(ESCAPE) < 0) {
            return text;
        }
        StringBuilder name = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); ) {
            boolean escaped = text.charAt(i) == ESCAPE
                    && i + 2 < text.length()
                    && HexFormat.isHexDigit(text.charAt(i + 1))
                    && HexFormat.isHexDigit(text.charAt(i + 2));
            name.append(escaped ? (char) HexFormat.fromHexDigits(text, i + 1, i + 3) : text.charAt(i));
            i += escaped ? 3 : 1;
        }
        return name.toString();
    }
}
