package io.keelmq.tools.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimesTest {
    private static final Clock BERLIN = Clock.fixed(Instant.parse("2026-12-25T13:15:00Z"), ZoneId.of("Europe/Berlin"));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-12-25T13:00:00Z",
                "2026-12-25t13:00z",
                "2026-12-25 14:00",
                " 2026-12-25  14:00:00.000 ",
                "2026-12-25T15:00+02:00",
                "2026-12-25 08:00 -0500",
                "2026-12-25 13:00:00Z",
                "2026-12-25T13:00:00+0000",
                "2026-12-25T14:00:00+01",
                "2026-12-25T18:30:00 05:30",
                "2026-12-25 13:00:00 UTC",
                "2026-12-25 14:00:00 +0100 CET",
                "2026-12-25 14:00 GMT+1",
                "2026-12-25T14:00+01:00[Europe/Berlin]",
                "2026-12-25 21:00 Asia/Shanghai",
                "2026/12/25 14:00:00,000",
                "2026-12-25#14:00:00:000",
                "25.12.2026 14:00",
                "20261225T130000Z",
                "20261225140000",
                "Fri, 25 Dec 2026 13:00:00 GMT",
                "Fri Dec 25 13:00:00 UTC 2026",
                "December 25, 2026, 2:00\u202FPM",
                "2026-12-24T24:00-13:00",
                "15 minutes ago",
                "1798203600000",
                "15m",
                "15M ago",
                "0.25h",
                "900 s"
            })
    void parsesATimestampInAnyCommonFormat(String typed) {
        assertThat(Times.parse("--since", typed, BERLIN)).isEqualTo("2026-12-25T13:00:00Z");
    }

    @ParameterizedTest
    @CsvSource({
        "1798203600,13 digits",
        "15,add a unit",
        "12/25/2026,put the year first",
        "2026-12-25 14:00 CST,is ambiguous",
        "2026-12-25 14,such as",
        "2026-12-25 13:00 PM,such as",
        "2026-02-30 10:00,such as",
        "2026-10-25 02:30,add the offset"
    })
    void rejectsAnAmbiguousTimestampWithTheCause(String typed, String hint) {
        assertThatThrownBy(() -> Times.parse("--since", typed, BERLIN))
                .isInstanceOf(UsageException.class)
                .hasMessageContainingAll("--since", hint);
    }
}
