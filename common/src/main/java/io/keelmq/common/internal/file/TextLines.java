package io.keelmq.common.internal.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Decodes a small file into lines. It accepts UTF-8, UTF-16 and UTF-32 with or without a byte order mark, and GBK.
 *
 * <p>The rules are fixed on purpose. Statistical detectors, such as juniversalchardet's and ICU's, misread files that have
 * only a few non-ASCII characters, and a misread path or secret would go unnoticed.
 */
public final class TextLines {
    private static final Pattern FIRST_CHARACTER = Pattern.compile("[\\uFEFF\\x01-\\xFF]?");
    private static final Pattern SINGLE_BYTE_SETTING = Pattern.compile("[A-Za-z0-9]{6} ?=");
    private static final Pattern ASCII_AND_NO_BREAK_SPACES = Pattern.compile("[\\x00-\\x7F\\xA0]*");
    private static final String UTF_8_BOM = new String("\uFEFF".getBytes(UTF_8), ISO_8859_1);

    /** Holds one line. If {@code guessed}, its bytes were not valid Unicode, so non-ASCII characters may be misread. */
    public record Line(String text, boolean guessed) {
        /** Returns whether the line has a NUL character, as binary data or undecoded UTF-16 does. */
        public boolean isGarbled() {
            return text.indexOf(0) >= 0;
        }

        /** Returns the text stripped, with plain spaces for all whitespace, and without invisible characters such as a byte order mark. */
        public String tidy() {
            StringBuilder tidy = new StringBuilder(text.length());
            for (int i = 0; i < text.length(); i++) {
                char c = text.charAt(i);
                if (Character.isSpaceChar(c) || Character.isWhitespace(c)) {
                    tidy.append(' ');
                } else if (Character.getType(c) != Character.FORMAT && c != 0x1A) { // Ctrl-Z ends a DOS file
                    tidy.append(c);
                }
            }
            return tidy.toString().strip();
        }
    }

    private TextLines() {}

    /** Returns the form of UTF-32 or UTF-16 in which the text starts with a byte order mark or a Latin character, or else UTF-8. */
    public static Charset charsetOf(byte[] text) {
        for (String name : List.of("UTF-32LE", "UTF-32BE", "UTF-16LE", "UTF-16BE")) {
            Charset charset = Charset.forName(name);
            int unitBytes = " ".getBytes(charset).length;
            if (text.length >= unitBytes
                    && FIRST_CHARACTER
                            .matcher(new String(text, 0, unitBytes, charset))
                            .matches()) {
                return charset;
            }
        }
        return UTF_8;
    }

    public static List<Line> lines(byte[] bytes) {
        Charset charset = charsetOf(bytes);
        String raw = new String(bytes, ISO_8859_1);
        // A setting that a shell has appended to a UTF-16 file would decode as Chinese. Left undecoded, the file is
        // rejected.
        if (!charset.equals(UTF_8) && !SINGLE_BYTE_SETTING.matcher(raw).find()) {
            return new String(bytes, charset)
                    .lines()
                    .map(text -> new Line(text, false))
                    .toList();
        }
        // Each line is decoded separately, because concatenated files mix encodings. No GBK character contains a CR or
        // LF.
        return raw.lines().map(TextLines::decode).toList();
    }

    /** {@code raw} has one char per byte. */
    private static Line decode(String raw) {
        try {
            return new Line(UTF_8.newDecoder().decode(ISO_8859_1.encode(raw)).toString(), false);
        } catch (CharacterCodingException notUtf8) {
            String text = raw.startsWith(UTF_8_BOM) ? raw.substring(UTF_8_BOM.length()) : raw;
            // GBK would join a no-break space of Windows-1252 with the letter after it.
            boolean gbk = Charset.isSupported("GB18030")
                    && !ASCII_AND_NO_BREAK_SPACES.matcher(text).matches();
            return new Line(gbk ? new String(text.getBytes(ISO_8859_1), Charset.forName("GB18030")) : text, true);
        }
    }
}
