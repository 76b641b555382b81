package io.keelmq.tools.internal;

import io.keelmq.common.internal.time.TimeParser;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Parses and formats timestamps and durations for the command line. */
public final class Times {
    private Times() {}

    /** Reads an option's value as {@link TimeParser} does. */
    public static Instant parse(String option, String text, Clock clock) {
        try {
            return TimeParser.instant(option, text, clock);
        } catch (IllegalArgumentException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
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
