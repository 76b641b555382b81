package io.keelmq.common.internal.file;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the short texts that statistical charset detectors misread. */
class TextLinesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "UTF-8",
                "UTF-16",
                "UTF-16LE",
                "UTF-16BE",
                "UTF-32LE",
                "UTF-32BE",
                "X-UTF-32LE-BOM",
                "X-UTF-32BE-BOM",
                "GBK"
            })
    void aFewNonAsciiCharactersDecodeExactly(String charset) {
        for (String text : List.of("dir=/数据", "secret = sé#cr=t", "x=привет", "x=~{ab~}")) {
            assertThat(TextLines.lines((text + "\r\n").getBytes(Charset.forName(charset))))
                    .map(TextLines.Line::tidy)
                    .containsExactly(text);
        }
    }
}
