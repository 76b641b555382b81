package io.keelmq.tools.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ImportedLineTest {
    private static ImportedLine parse(String fields) {
        return ImportedLine.parse("{\"body\":\"b\"," + fields + "}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"2026-12-25 14:00:00Z\"", "\"2026-12-25T14:00:00+0000\"", "1798207200000"})
    void theBornTimeMayBeSpeltInAnyOrdinaryWay(String time) {
        assertThat(parse("\"bornTime\":" + time).message().bornTime().toEpochMilli())
                .isEqualTo(1_798_207_200_000L);
    }

    @Test
    void aWholeNumberMayComeAsTextOrWithAPoint() {
        assertThat(parse("\"queue\":3.0").queue()).isEqualTo(3);
        assertThat(parse("\"queue\":\"3\"").queue()).isEqualTo(3);
        assertThatThrownBy(() -> parse("\"queue\":3.5")).hasMessageContaining("queue is not a whole number");
    }
}
