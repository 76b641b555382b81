package io.keelmq.tools.internal.admin;

import io.keelmq.common.internal.file.TextLines;
import io.keelmq.tools.internal.Units;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads the lines of a file or of standard input as they arrive: UTF-8 or UTF-16, with or without a byte order mark, and
 * with any line ends. Each line is decoded separately, so an error names its line and all earlier lines are delivered.
 */
final class InputLines {
    /** The default limit of a message body. */
    static final int MAX_LINE_BYTES = 4 << 20;

    private static final String BYTE_ORDER_MARK = Character.toString(0xFEFF);

    private final InputStream in;
    private final int maxLineBytes;
    private final Charset charset;
    private final byte[] lineFeed;
    private final byte[] carriageReturn;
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
        in.mark(Character.BYTES);
        byte[] head = in.readNBytes(Character.BYTES);
        in.reset();
        ended = head.length == 0; // a terminal reports the end of its input only once
        charset = TextLines.charsetOf(head);
        lineFeed = "\n".getBytes(charset);
        carriageReturn = "\r".getBytes(charset);
    }

    /** Returns the next line that is not blank; null at the end. */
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

    /** Returns whether more than the rest of a line end has arrived, so that {@link #next} is unlikely to wait. */
    boolean hasInputReady() throws IOException {
        return in.available() > Character.BYTES;
    }

    /** Returns the number of the line that was read last, counting blank ones. */
    long number() {
        return number;
    }

    private void readLine() throws IOException {
        int unitBytes = lineFeed.length;
        byte[] unit = new byte[unitBytes];
        line.reset();
        while (line.size() <= maxLineBytes * unitBytes) {
            int count = in.readNBytes(unit, 0, unitBytes);
            if (count < unitBytes) {
                line.write(unit, 0, count);
                ended = true;
                return;
            }
            boolean isLineFeed = Arrays.equals(unit, lineFeed);
            boolean secondHalfOfLineEnd = isLineFeed && afterCarriageReturn;
            afterCarriageReturn = Arrays.equals(unit, carriageReturn);
            if (!isLineFeed && !afterCarriageReturn) {
                line.writeBytes(unit);
            } else if (!secondHalfOfLineEnd) {
                return;
            }
        }
        throw new IOException("line " + number + " is longer than " + Units.bytes(maxLineBytes));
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
        return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text; // concatenated files have one each
    }
}
