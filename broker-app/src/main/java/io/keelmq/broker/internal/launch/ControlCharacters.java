package io.keelmq.broker.internal.launch;

import java.util.HexFormat;

/** Escapes control characters, so that text from a settings file cannot forge output lines or steer a terminal. */
final class ControlCharacters {
    private ControlCharacters() {}

    static String escape(String text) {
        StringBuilder escape = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            switch (Character.getType(c)) {
                case Character.CONTROL, Character.FORMAT, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR ->
                    escape.append("\\u").append(HexFormat.of().toHexDigits(c));
                default -> escape.append(c);
            }
        }
        return escape.toString();
    }
}
