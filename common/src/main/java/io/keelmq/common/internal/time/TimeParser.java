package io.keelmq.common.internal.time;

import java.time.Clock;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Parses points in time and durations in the spellings that people use. */
public final class TimeParser {
    private static final int MAX_LENGTH = 100;
    private static final String EXAMPLES =
            "a time such as '2026-12-25 14:00', 2026-12-25T14:00:00Z, 1798207200000 or 15m";

    private static final Pattern DURATION = Pattern.compile("(?i)([0-9]{1,6}(?:\\.[0-9]+)?) *"
            + "(?:(ms|millis|milliseconds?)|(s|secs?|seconds?)|(m|mins?|minutes?)|(h|hrs?|hours?)|(d|days?))");
    private static final long[] UNIT_MILLIS = {1, 1000, 60_000, 3_600_000, 86_400_000};

    private static final List<String> MONTHS =
            List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");
    private static final String MONTH_NAME = "(?<month>(?:" + String.join("|", MONTHS) + ")[a-z]*)\\.?";
    private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?";
    private static final String YEAR = "(?<year>[0-9]{4})";
    private static final String MONTH = "(?<month>[0-9]{1,2})";
    private static final String DAY = "(?<day>[0-9]{1,2})";

    /** RocketMQ's tools write {@code 2026-12-25#14:00:00:000}. */
    private static final String CLOCK =
            "(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2})(?:[.,:](?<fraction>[0-9]{1,9}))?)?(?: ?(?<half>[ap])m)?";

    private static final String ZONE = "(?<zone>(?![0-9]).*)";
    private static final String TIME = "(?:(?:t|,? |[#_])" + CLOCK + ")?" + ZONE;

    /** All these patterns have the same capturing groups. */
    private static final List<Pattern> CALENDAR_FORMS = Stream.of(
                    YEAR + "[-/.]" + MONTH + "[-/.]" + DAY + TIME,
                    DAY + "\\." + MONTH + "\\." + YEAR + TIME,
                    WEEKDAY + DAY + "[ -]" + MONTH_NAME + "[ -]" + YEAR + TIME,
                    WEEKDAY + MONTH_NAME + " " + DAY + ",? " + YEAR + TIME,
                    WEEKDAY + MONTH_NAME + " " + DAY + " " + CLOCK + ZONE + " " + YEAR,
                    "(?<year>(?:19|20)[0-9]{2})(?<month>[0-9]{2})(?<day>[0-9]{2})(?:[t ]?(?<hour>[0-9]{2})(?<minute>[0-9]{2})"
                            + "(?:(?<second>[0-9]{2})(?:[.,](?<fraction>[0-9]{1,9}))?)?)?(?<half>)" + ZONE)
            .map(form -> Pattern.compile(form, Pattern.CASE_INSENSITIVE))
            .toList();

    /** In a URL's query a plus sign arrives as a space. A zone's name behind an offset adds nothing. */
    private static final Pattern OFFSET = Pattern.compile(
            "(?i)(?:z|(?: ?(?:utc|gmt)? ?([+-])| (?=[0-9]{2}:?[0-9]{2}))([0-9]{1,2})(?::?([0-9]{2}))?)(?: ?\\[.+]| \\(.+\\)| [a-z]{3,5})?");

    private TimeParser() {}

    /** Reads {@code 500ms}, {@code 1.5h} or {@code 2 days}; empty for anything else. */
    public static Optional<Duration> duration(String text) {
        Matcher parts = DURATION.matcher(text.strip());
        if (!parts.matches()) {
            return Optional.empty();
        }
        int unit = IntStream.range(0, UNIT_MILLIS.length)
                .filter(i -> parts.group(i + 2) != null)
                .findAny()
                .orElseThrow();
        return Optional.of(
                Duration.ofMillis(Math.round(Double.parseDouble(parts.group(1)) * (double) UNIT_MILLIS[unit])));
    }

    /**
     * A time without a zone is in the clock's, and one before 1970 counts as the start of 1970.
     *
     * @param name of the option or field, for the message
     * @throws IllegalArgumentException with a message for the user
     */
    public static Instant instant(String name, String text, Clock clock) {
        if (text.length() > MAX_LENGTH) {
            throw new IllegalArgumentException(name + " takes " + EXAMPLES);
        }
        String typed =
                text.replaceAll("[\\s\\p{Zs}]+", " ").replace('\u2212', '-').strip();
        Optional<Duration> ago = duration(typed.replaceFirst("(?i) ago$", ""));
        Instant time;
        if (typed.equalsIgnoreCase("now") || ago.isPresent()) {
            time = clock.instant().minus(ago.orElse(Duration.ZERO));
        } else if (typed.matches("[0-9]+") && !isCompactDate(typed)) {
            time = epochMillis(name, typed);
        } else {
            time = calendar(name, typed, clock.getZone());
        }
        return time.isBefore(Instant.EPOCH) ? Instant.EPOCH : time;
    }

    /** Whether the digits are {@code yyyyMMdd}, perhaps with a time. As epoch milliseconds they would lie before 1977 or after 2500. */
    public static boolean isCompactDate(String digits) {
        return digits.matches("(19|20)[0-9]{2}(0[1-9]|1[0-2])[0-3][0-9]([0-9]{4}|[0-9]{6})?");
    }

    private static Instant epochMillis(String name, String digits) {
        if (!digits.matches("0|[0-9]{12,14}")) {
            throw new IllegalArgumentException(
                    name + " takes epoch milliseconds, which have 13 digits, and not seconds;"
                            + " for a time ago add a unit, as in 15m");
        }
        return Instant.ofEpochMilli(Long.parseLong(digits));
    }

    private static Instant calendar(String name, String typed, ZoneId defaultZone) {
        Matcher parts = CALENDAR_FORMS.stream()
                .map(form -> form.matcher(typed))
                .filter(Matcher::matches)
                .findFirst()
                .orElse(null);
        if (parts == null) {
            throw new IllegalArgumentException(
                    typed.matches("[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2}.*")
                            ? name + ": the order of day, month and year in '" + typed
                                    + "' is ambiguous; put the year first, such as 2026-12-25"
                            : name + " takes " + EXAMPLES + ", not '" + typed + "'");
        }
        try {
            LocalDateTime local = dateOf(parts).atStartOfDay().plus(timeOfDay(parts));
            ZoneId zone = parts.group("zone").isEmpty() ? defaultZone : zoneOf(name, parts.group("zone"));
            if (zone.getRules().getValidOffsets(local).size() != 1) {
                throw new IllegalArgumentException(
                        name + ": the clocks of " + zone + " change at " + local + "; add the offset, as in +01:00");
            }
            return local.atZone(zone).toInstant();
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    name + " takes " + EXAMPLES + ", not '" + typed + "': " + e.getMessage(), e);
        }
    }

    private static LocalDate dateOf(Matcher parts) {
        String month = parts.group("month").toLowerCase(Locale.ROOT);
        return LocalDate.of(
                numberIn(parts, "year"),
                month.length() > 2 ? MONTHS.indexOf(month.substring(0, 3)) + 1 : Integer.parseInt(month),
                numberIn(parts, "day"));
    }

    private static Duration timeOfDay(Matcher parts) {
        int hour = numberIn(parts, "hour");
        String half = Objects.requireNonNullElse(parts.group("half"), "");
        if (!half.isEmpty()) {
            hour = ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
        }
        int nanos = Integer.parseInt(
                (Objects.requireNonNullElse(parts.group("fraction"), "") + "000000000").substring(0, 9));
        LocalTime withinHour = LocalTime.of(0, numberIn(parts, "minute"), numberIn(parts, "second"), nanos);
        return hour == 24 && withinHour.equals(LocalTime.MIDNIGHT)
                ? Duration.ofDays(1)
                : Duration.ofNanos(withinHour.withHour(hour).toNanoOfDay());
    }

    private static int numberIn(Matcher parts, String group) {
        return Integer.parseInt(Objects.requireNonNullElse(parts.group(group), "0"));
    }

    private static ZoneId zoneOf(String name, String text) {
        Matcher offset = OFFSET.matcher(text);
        if (offset.matches()) {
            int sign = "-".equals(offset.group(1)) ? -1 : 1;
            return ZoneOffset.ofHoursMinutes(
                    sign * Integer.parseInt(Objects.requireNonNullElse(offset.group(2), "0")),
                    sign * Integer.parseInt(Objects.requireNonNullElse(offset.group(3), "0")));
        }
        String id = text.replaceAll("[\\[\\]]", "").strip();
        if (id.matches("(?i)z|utc?|gmt")) {
            return ZoneOffset.UTC;
        }
        if (id.matches("(?i)[a-z]{3,5}")) {
            throw new IllegalArgumentException(
                    name + ": a zone's abbreviation such as " + id + " is ambiguous; give the offset, as in +01:00");
        }
        return ZoneId.getAvailableZoneIds().stream()
                .filter(id::equalsIgnoreCase)
                .findAny()
                .map(ZoneId::of)
                .orElseThrow(() -> new DateTimeException("'" + id + "' is neither a time of day nor a zone"));
    }
}
