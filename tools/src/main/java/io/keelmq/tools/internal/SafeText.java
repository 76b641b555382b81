package io.keelmq.tools.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.HexFormat;

/** Escapes untrusted text for a terminal, so that it cannot move the cursor or reorder a line. */
public final class SafeText {
    private SafeText() {}

    /**
     * Escapes the text onto one line. Backslashes are not escaped, so the result is for reading and not for parsing.
     */
    public static String line(String text) {
        return escape(text, false);
    }

    /** Escapes UTF-8 bytes like {@link #line(String)}, and shows an invalid byte as {@code \xNN}. */
    public static String line(byte[] bytes) {
        var decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes);
        CharBuffer decoded = CharBuffer.allocate(bytes.length);
        StringBuilder text = new StringBuilder(bytes.length);
        while (in.hasRemaining()) {
            boolean malformed = decoder.decode(in, decoded.clear(), true).isError();
            text.append(decoded.flip());
            if (malformed) {
                text.append("\\x").append(HexFormat.of().toHexDigits(in.get()));
            }
        }
        return line(text.toString());
    }

    /** Escapes the unsafe characters that JSON writers leave raw, without changing the meaning of compact JSON. */
    public static String json(String json) {
        return escape(json, true);
    }

    private static String escape(String text, boolean json) {
        StringBuilder safe = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (!isUnsafe(c)) {
                safe.append(c);
            } else if (json || c > 0x7F) {
                safe.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                safe.append(
                        switch (c) {
                            case '\n' -> "\\n";
                            case '\r' -> "\\r";
                            case '\t' -> "\\t";
                            default -> "\\x" + HexFormat.of().toHexDigits((byte) c);
                        });
            }
        }
        return safe.toString();
    }

    private static boolean isUnsafe(char c) {
        boolean breaksOrReorders = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
        return Character.isISOControl(c) || breaksOrReorders;
    }
}
