package io.keelmq.common.internal.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Splits a file into lines of text, whichever editor saved it. */
public final class TextLines {
    /** If {@code guessed}, the bytes were not Unicode, and text outside ASCII may be misread. */
    public record Line(String text, boolean guessed) {
        /** No text has a zero, but UTF-16 that is read as bytes has many. */
        public boolean isGarbled() {
            return text.indexOf(0) >= 0;
        }

        /** With every kind of space made plain, and without what cannot be seen, such as a byte order mark. */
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

    public static List<Line> lines(byte[] bytes) {
        Charset wide = wideEncoding(bytes);
        if (wide != null && !hasNarrowSetting(bytes)) {
            bytes = new String(bytes, wide).getBytes(UTF_8);
        }
        // Line by line, because files that were pasted together mix encodings. No character of GBK holds a CR or LF.
        List<Line> lines = new ArrayList<>();
        for (String raw : new String(bytes, ISO_8859_1).lines().toList()) {
            lines.add(decode(raw.getBytes(ISO_8859_1)));
        }
        return lines;
    }

    /** What a shell appends to a file in UTF-16 would pass for Chinese. Left undecoded, the file is refused. */
    private static boolean hasNarrowSetting(byte[] bytes) {
        return Pattern.compile("[A-Za-z0-9]{6} ?=")
                .matcher(new String(bytes, ISO_8859_1))
                .find();
    }

    private static Line decode(byte[] line) {
        try {
            return new Line(UTF_8.newDecoder().decode(ByteBuffer.wrap(line)).toString(), false);
        } catch (CharacterCodingException notUtf8) {
            boolean bom = line.length > 3 && line[0] == (byte) 0xEF && line[1] == (byte) 0xBB && line[2] == (byte) 0xBF;
            int from = bom ? 3 : 0;
            // Windows-1252's no-break space, which GBK would join with the letter after it.
            boolean western = true;
            for (int i = from; i < line.length; i++) {
                western &= line[i] >= 0 || line[i] == (byte) 0xA0;
            }
            Charset guess = western || !Charset.isSupported("GB18030") ? ISO_8859_1 : Charset.forName("GB18030");
            return new Line(new String(line, from, line.length - from, guess), true);
        }
    }

    private static @Nullable Charset wideEncoding(byte[] bytes) {
        if (bytes.length < 4) {
            return null;
        }
        int head = ByteBuffer.wrap(bytes).getInt();
        if (head == 0xFFFE0000 || (head != 0 && (head & 0x00FFFFFF) == 0)) {
            return Charset.forName("UTF-32LE");
        }
        if (head == 0x0000FEFF || (head != 0 && (head & 0xFFFFFF00) == 0)) {
            return Charset.forName("UTF-32BE");
        }
        // A file starts with a byte order mark or with ASCII, whose other byte is zero.
        if (head >>> 16 == 0xFFFE || (bytes[0] != 0 && bytes[1] == 0)) {
            return UTF_16LE;
        }
        return head >>> 16 == 0xFEFF || (bytes[0] == 0 && bytes[1] != 0) ? UTF_16BE : null;
    }
}
