package io.keelmq.tools.internal;

import java.time.Clock;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Moments as people type them. */
public final class Times {
    private static final Pattern AGO = Pattern.compile("(?i)([0-9][0-9.]* *(?:ms|s|m|h|d))(?: +ago)?");
    private static final Pattern DATE_AND_TIME = Pattern.compile("([0-9]{4}-[0-9]{2}-[0-9]{2})(?:(?:T| +)(.+))?");

    private Times() {}

    /** Reads ISO 8601, {@code 2026-12-25 14:00} in the clock's zone, epoch milliseconds, {@code 15m ago} or {@code now}. */
    public static Instant parse(String option, String text, Clock clock) {
        String typed = text.strip();
        Matcher ago = AGO.matcher(typed);
        Instant time;
        if (typed.equalsIgnoreCase("now")) {
            time = clock.instant();
        } else if (ago.matches()) {
            time = clock.instant().minus(Units.parseDuration(option, ago.group(1)));
        } else if (typed.matches("[0-9]{12,14}")) {
            time = Instant.ofEpochMilli(Long.parseLong(typed));
        } else if (typed.matches("[0-9]+")) {
            throw new UsageException(
                    option + " takes epoch milliseconds, which have 13 digits; for a time ago add a unit, as in 15m");
        } else {
            time = calendar(option, typed, clock.getZone());
        }
        return time.isBefore(Instant.EPOCH) ? Instant.EPOCH : time;
    }

    private static Instant calendar(String option, String typed, ZoneId zone) {
        Matcher parts = DATE_AND_TIME.matcher(typed.toUpperCase(Locale.ROOT));
        try {
            if (parts.matches()) {
                String iso = parts.group(1) + "T"
                        + Objects.requireNonNullElse(parts.group(2), "00:00").replace(" ", "");
                return iso.matches(".*T.*[Z+-].*")
                        ? OffsetDateTime.parse(iso.replaceFirst("([+-][0-9]{2})([0-9]{2})$", "$1:$2"))
                                .toInstant()
                        : local(option, LocalDateTime.parse(iso), zone);
            }
        } catch (DateTimeException e) {
            // refused below
        }
        throw new UsageException(
                option + " takes a time such as '2026-12-25 14:00', 2026-12-25T14:00:00Z, 1798207200000 or 15m, not '"
                        + typed + "'");
    }

    private static Instant local(String option, LocalDateTime time, ZoneId zone) {
        if (zone.getRules().getValidOffsets(time).size() != 1) {
            throw new UsageException(
                    option + ": the clocks of " + zone + " change at " + time + "; add the offset, as in +01:00");
        }
        return time.atZone(zone).toInstant();
    }

    /** {@code 2026-12-25 14:00:03}, in this machine's zone. */
    public static String show(long epochMillis) {
        return DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT)
                .format(Instant.ofEpochMilli(epochMillis).atZone(ZoneId.systemDefault()));
    }

    /** {@code 450 ms}, {@code 45 s}, {@code 12 min}, {@code 5 h}, {@code 3 days} */
    public static String span(long millis) {
        long seconds = millis / 1000;
        if (seconds < 120) {
            return seconds == 0 ? millis + " ms" : seconds + " s";
        }
        return seconds < 7200
                ? seconds / 60 + " min"
                : seconds < 72 * 3600 ? seconds / 3600 + " h" : seconds / 86_400 + " days";
    }
}
