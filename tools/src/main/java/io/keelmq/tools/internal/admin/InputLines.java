package io.keelmq.tools.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.tools.internal.Units;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * The lines of a text as people save it: UTF-8 or UTF-16, with or without a byte order mark, with any line ends. Each
 * line is decoded on its own, so a bad one is named by its number and all before it are delivered.
 */
final class InputLines {
    /** The default limit of a message body. */
    static final int MAX_LINE_BYTES = 4 << 20;

    private static final String BYTE_ORDER_MARK = Character.toString(0xFEFF);

    private final InputStream in;
    private final int maxLineBytes;
    private final Charset charset;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private boolean afterCarriageReturn;
    private boolean ended;
    private long number;

    /** Waits for the first two bytes. */
    InputLines(InputStream source) throws IOException {
        this(source, MAX_LINE_BYTES);
    }

    InputLines(InputStream source, int maxLineBytes) throws IOException {
        this.maxLineBytes = maxLineBytes;
        in = new BufferedInputStream(source);
        in.mark(2);
        int first = in.read();
        ended = first < 0; // a terminal reports its end only once
        int second = ended ? -1 : in.read();
        in.reset();
        if ((first == 0xFF && second == 0xFE) || (first > 0 && second == 0)) {
            charset = StandardCharsets.UTF_16LE;
        } else if ((first == 0xFE && second == 0xFF) || (first == 0 && second > 0)) {
            charset = StandardCharsets.UTF_16BE;
        } else {
            charset = UTF_8;
        }
    }

    /** The next line that is not blank; null at the end. */
    @Nullable
    String next() throws IOException {
        while (!ended) {
            number++;
            readLine();
            String text = decode();
            if (!text.isBlank()) {
                return text;
            }
        }
        return null;
    }

    /** Whether more than the rest of a line end has arrived, so that {@link #next} is unlikely to wait. */
    boolean hasInputReady() throws IOException {
        return in.available() > Character.BYTES;
    }

    /** Of the line that was read last, counting blank ones. */
    long number() {
        return number;
    }

    private void readLine() throws IOException {
        int unitBytes = charset.equals(UTF_8) ? 1 : 2;
        byte[] unit = new byte[unitBytes];
        line.reset();
        while (line.size() <= maxLineBytes * unitBytes) {
            int count = in.readNBytes(unit, 0, unitBytes);
            if (count < unitBytes) {
                line.write(unit, 0, count);
                ended = true;
                return;
            }
            int code = codeOf(unit);
            boolean secondHalfOfLineEnd = code == '\n' && afterCarriageReturn;
            afterCarriageReturn = code == '\r';
            if (code != '\n' && code != '\r') {
                line.writeBytes(unit);
            } else if (!secondHalfOfLineEnd) {
                return;
            }
        }
        throw new IOException("line " + number + " is longer than " + Units.bytes(maxLineBytes));
    }

    private int codeOf(byte[] unit) {
        if (unit.length == 1) {
            return unit[0];
        }
        int high = charset.equals(StandardCharsets.UTF_16BE) ? 0 : 1;
        return (unit[high] & 0xFF) << 8 | (unit[1 - high] & 0xFF);
    }

    private String decode() throws IOException {
        String problem = "line " + number + " is not " + charset + " text; save the input as UTF-8";
        String text;
        try {
            text = charset.newDecoder()
                    .decode(ByteBuffer.wrap(line.toByteArray()))
                    .toString();
        } catch (CharacterCodingException e) {
            throw new IOException(problem, e);
        }
        if (text.indexOf('\0') >= 0) {
            throw new IOException(problem);
        }
        return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text; // joined files have one each
    }
}
