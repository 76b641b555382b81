package io.keelmq.tools.internal.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputLinesTest {
    private static final String MARK = Character.toString(0xFEFF);

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void everyWayOfSavingGivesTheSameLines(String charset) throws IOException {
        for (String mark : List.of("", MARK)) {
            for (String end : List.of("\n", "\r\n", "\r")) {
                // In UTF-16, 上 and 不 contain the bytes of LF and CR.
                String text = mark + String.join(end, "one ", "", "  ", "上不 😀", "last");

                assertThat(read(text.getBytes(Charset.forName(charset))))
                        .containsExactly("1:one ", "4:上不 😀", "5:last");
                assertThat(read((text + end).getBytes(Charset.forName(charset))))
                        .hasSize(3);
            }
        }
    }

    @Test
    void tinyInputsWork() throws IOException {
        assertThat(read(new byte[0])).isEmpty();
        assertThat(read(MARK.getBytes(UTF_8))).isEmpty();
        assertThat(read(new byte[] {'x'})).containsExactly("1:x");
    }

    @Test
    void anotherEncodingIsNamedByItsLine() {
        assertThatThrownBy(() -> read("ok\r\ncafé\r\n".getBytes(ISO_8859_1)))
                .hasMessage("line 2 is not UTF-8 text; save the input as UTF-8");
        assertThatThrownBy(() -> read((MARK + "ok").getBytes(Charset.forName("UTF-32LE"))))
                .hasMessageStartingWith("line 1 is not");
    }

    @Test
    void aLineMayBeAsLongAsABodyAndNoLonger() throws IOException {
        String longest = "x".repeat(InputLines.MAX_LINE_BYTES);

        assertThat(read((longest + "\n").getBytes(UTF_8))).hasSize(1);
        assertThatThrownBy(() -> read((longest + "x").getBytes(UTF_8))).hasMessage("line 1 is longer than 4 MiB");
    }

    private static List<String> read(byte[] input) throws IOException {
        InputLines lines = new InputLines(new ByteArrayInputStream(input));
        List<String> read = new ArrayList<>();
        for (String line = lines.next(); line != null; line = lines.next()) {
            read.add(lines.number() + ":" + line);
        }
        return read;
    }
}
