package io.keelmq.broker.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.protocol.internal.ProtocolException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlFilterTest {
    private static final PropertyBuffer MESSAGE =
            new PropertyBuffer().addAll(Map.of("a", "3", "f", "2.5", "n", "10", "b", "true", "s", "it's 华北"));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "z = 1 OR a = 3",
                "NOT (z = 1 AND a = 4)",
                "z = y",
                "NOT (1 = z)",
                "a = 3",
                "a = '3'",
                "a = 3.0",
                "a = 3L",
                "f > 2.0",
                "b = TRUE",
                "a = 3 OR f > 2",
                "n > a",
                "a = 3 garbage",
                "z IS NULL and a is not null",
                "a BETWEEN -1 AND +3",
                "a NOT BETWEEN 4 AND 5",
                "f between .5 and 5E3",
                "s IN ('x', 'it''s 华北')",
                "a NOT IN ('4')",
                "s CONTAINS '华'",
                "s STARTSWITH 'it'",
                "s NOT ENDSWITH 'it'",
                "NOT (z NOT CONTAINS 't')",
                "a <> 4 -- why\n AND /* so */ a >= 3",
                "TRUE",
                "a = 4 AND f > 2 OR a <= 3"
            })
    void matches(String filter) {
        assertThat(SqlFilter.parse(filter).matches(MESSAGE)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "z <> 1",
                "NOT (z = 1)",
                "z NOT IN ('x')",
                "1 = z",
                "z NOT CONTAINS 't'",
                "f > 2",
                "NOT (f > 2)",
                "f > 2 OR a = 3",
                "NOT a = 4",
                "b",
                "s LIKE 'i%'",
                "a + 1 = 4",
                "A = 3",
                "z NOT BETWEEN 1 AND 2",
                "a = '3.0'",
                "s > n"
            })
    void doesNotMatch(String filter) {
        assertThat(SqlFilter.parse(filter).matches(MESSAGE)).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            a != 3            | 3
            a IN (3)          | 7
            a > 'x'           | 3
            a = NULL          | 3
            a BETWEEN 3 AND 1 | 3
            a.b = 1           | 2
            a >               | 4
            a = 'east         | 5
            (a = 1            | 7
            a = 1 /* open     | 7
            a NOT 3           | 7
            a = 1 AND 5       | 11
            a = 99999999999999999999 | 5
            """)
    void aMistakeIsNamedByItsPlace(String filter, int position) {
        assertThatThrownBy(() -> SqlFilter.parse(filter)).hasMessageContaining("at character " + position + ":");
    }

    @Test
    void lengthAndDepthAreLimitedButALongFlatFilterIsFine() {
        for (String deep : List.of(
                "(".repeat(5000), "NOT ".repeat(4000), "-".repeat(1) + " -".repeat(5000), "a" + " = a".repeat(4000))) {
            assertThatThrownBy(() -> SqlFilter.parse(deep)).hasMessageContaining("nests at most");
        }
        assertThatThrownBy(() -> SqlFilter.parse("a = 3" + " ".repeat(20_000)))
                .hasMessageContaining("at most 16384 characters");
        assertThat(SqlFilter.parse("a = 4 OR ".repeat(1500) + "a = 3").matches(MESSAGE))
                .isTrue();
    }

    @Test
    void anyTextIsEitherRefusedOrJudged() {
        List<String> words = List.of(
                "a",
                "z",
                "b",
                "3",
                "2.5",
                "'x'",
                "(",
                ")",
                ",",
                "=",
                "<>",
                ">",
                "-",
                "AND",
                "OR",
                "NOT",
                "IS",
                "NULL",
                "IN",
                "BETWEEN",
                "TRUE",
                "CONTAINS");
        Random random = new Random(1);
        int judged = 0;
        for (int i = 0; i < 20_000; i++) {
            String text = random.ints(1 + random.nextInt(7), 0, words.size())
                    .mapToObj(words::get)
                    .collect(Collectors.joining(" "));
            Throwable failure = catchThrowable(() -> SqlFilter.parse(text).matches(MESSAGE));
            assertThat(failure == null || failure instanceof ProtocolException)
                    .as(text)
                    .isTrue();
            judged += failure == null ? 1 : 0;
        }
        assertThat(judged).isGreaterThan(1000);
    }
}
