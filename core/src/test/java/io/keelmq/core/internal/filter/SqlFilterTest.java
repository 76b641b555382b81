package io.keelmq.core.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.message.internal.PropertyBuffer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlFilterTest {
    private static final PropertyBuffer MESSAGE = new PropertyBuffer()
            .addAll(Map.of(
                    "big",
                    "9007199254740993",
                    "max",
                    "9223372036854775807",
                    "e",
                    "1e1",
                    "p",
                    "50%_!",
                    "like",
                    "😀",
                    "a",
                    "3",
                    "f",
                    "2.5",
                    "n",
                    "10",
                    "b",
                    "true",
                    "s",
                    "it's 华北"));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "z = 1 OR a = 3",
                "NOT (z = 1 AND a = 4)",
                "a = 3",
                "a = '3'",
                "a = 3.0",
                "a = 3L",
                "f > 2.0",
                "b = TRUE",
                "a = 3 OR f > 2",
                "n > a",
                "z IS NULL and a is not null",
                "a BETWEEN -1 AND +3",
                "a NOT BETWEEN 4 AND 5",
                "f between .5 and 5E3",
                "s IN ('x', 'it''s 华北')",
                "a NOT IN ('4')",
                "s CONTAINS '华'",
                "s STARTSWITH 'it'",
                "s NOT ENDSWITH 'it'",
                "a <> 4 -- why\n AND /* so */ a >= 3",
                "TRUE",
                "f > 2",
                "2 < f",
                "f BETWEEN 2 AND 3",
                "3 BETWEEN f AND n",
                "f IN (1, 2.50)",
                "e IN ('x', -1, 10)",
                "e = 10",
                "e = n",
                "a NOT IN (-3, 4)",
                "big > 9007199254740992",
                "big <> 9007199254740992.0",
                "max < 99999999999999999999",
                "max + 1 > max",
                "max * max > max",
                "s > 1 OR a = 3",
                "b",
                "NOT a = 4",
                "NOT a = 4 AND NOT n < 5",
                "NOT a IS NULL",
                "NOT NOT a = 3",
                "a + 1 = 4",
                "1 + a * 2 - 4 = a",
                "n - a - 1 = 6",
                "n / 4 = f",
                "n / a * a = n",
                "-n % a = -1",
                "f % 1 = .5",
                "-a = -3",
                "n / -4 < 0",
                "0.1 + 0.2 = 0.3",
                "a + 1 IN (4)",
                "a / 0 = 1 OR a = 3",
                "s LIKE 'i%'",
                "s like '%_s__北'",
                "s NOT LIKE 'I%'",
                "like LIKE '_'",
                "p LIKE '50!%!_!!' ESCAPE '!'",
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
                "z = y",
                "1 <> z",
                "NOT (z CONTAINS 't')",
                "NOT f > 2",
                "NOT a = 3",
                "NOT b",
                "NOT s > 1",
                "s NOT IN (1)",
                "big = 9007199254740992",
                "max + 1 < 0",
                "a / 0 = 0",
                "a / 0 <> 0",
                "NOT a % 0 = 1",
                "1e400 * 1e400 < 1",
                "z + 1 <> 4",
                "s LIKE 'i'",
                "s LIKE '%s'",
                "z NOT LIKE 'x'",
                "a LIKE '.'",
                "a LIKE '!_' ESCAPE '!'",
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
            a IN (b)          | 7
            n = 3 ADN s = 'x' | 7
            a = 3)            | 6
            a = 0x1F          | 6
            a = 1, n = 2      | 6
            1 < a < 5         | 7
            a + 1             | 1
            a + 'x' = 1       | 3
            a LIKE n          | 8
            a LIKE 'x!' ESCAPE '!' | 8
            a LIKE 'x' ESCAPE '!!' | 19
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
            a = 1e999999999   | 5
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
                "LIKE",
                "*",
                "/",
                "%",
                "CONTAINS");
        Random random = new Random(1);
        int judged = 0;
        for (int i = 0; i < 50_000; i++) {
            String text = random.ints(1 + random.nextInt(7), 0, words.size())
                    .mapToObj(words::get)
                    .collect(Collectors.joining(" "));
            Throwable failure = catchThrowable(() -> SqlFilter.parse(text).matches(MESSAGE));
            assertThat(failure == null || failure instanceof BrokerException)
                    .as(text)
                    .isTrue();
            judged += failure == null ? 1 : 0;
        }
        assertThat(judged).isGreaterThan(1000);
    }

    @Test
    void likeAgreesWithARegularExpressionAndNeverBacktracks() {
        Random random = new Random(1);
        for (int i = 0; i < 3000; i++) {
            String prefix = "a".repeat(random.nextInt(3) * 31);
            String pattern = prefix + randomText(random, "ab%_");
            String text = prefix + randomText(random, "ab");
            assertThat(new LikePattern(pattern, LikePattern.NO_ESCAPE).matches(text))
                    .as("%s LIKE %s", text, pattern)
                    .isEqualTo(text.matches(pattern.replace("%", ".*").replace('_', '.')));
        }
        assertThat(new LikePattern("%a".repeat(2000) + "b", LikePattern.NO_ESCAPE).matches("a".repeat(30_000)))
                .isFalse();
    }

    private static String randomText(Random random, String alphabet) {
        return random.ints(random.nextInt(7), 0, alphabet.length())
                .mapToObj(at -> alphabet.substring(at, at + 1))
                .collect(Collectors.joining());
    }
}
