package io.keelmq.tools.internal;

import io.keelmq.common.internal.time.TimeParser;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Formats and parses counts, sizes and durations for the command line, independently of the locale. */
public final class Units {
    private static final String PREFIXES = "KMGTPE";
    private static final Pattern SIZE = Pattern.compile("(?i)([0-9]{1,12}(?:\\.[0-9]+)?) *(?:([KMGT])I?)?B?");

    private Units() {}

    /** {@code 1,234,567} */
    public static String count(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    /** {@code 1 queue}, {@code 2 queues} */
    public static String count(long count, String noun) {
        return count(count) + " " + noun + (count == 1 ? "" : "s");
    }

    /** {@code 128 B}, {@code 1 KiB}, {@code 1.5 GiB} */
    public static String bytes(long bytes) {
        if (bytes < 1024) {
            return bytes + " B";
        }
        int power = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
        String number = String.format(Locale.ROOT, "%.1f", (double) bytes / (1L << (10 * power)));
        return number.replace(".0", "") + " " + PREFIXES.charAt(power - 1) + "iB";
    }

    /** Reads {@code 128}, {@code 4k} or {@code 1.5GiB}; every prefix is a power of 1024. */
    public static long parseBytes(String option, String text) {
        Matcher size = SIZE.matcher(text.strip());
        if (!size.matches()) {
            throw new UsageException(option + " takes a size such as 128, 4KiB or 2GiB, not '" + text + "'");
        }
        int power = size.group(2) == null ? 0 : PREFIXES.indexOf(size.group(2).toUpperCase(Locale.ROOT)) + 1;
        return (long) (Double.parseDouble(size.group(1)) * (double) (1L << (10 * power)));
    }

    /** Reads {@code 500ms}, {@code 10s}, {@code 2m}, {@code 1h} or {@code 7d}; a bare number is seconds. */
    public static Duration parseDuration(String option, String text) {
        return TimeParser.duration(text)
                .or(() -> text.matches("[ 0-9.]+") ? TimeParser.duration(text + "s") : Optional.empty())
                .orElseThrow(() ->
                        new UsageException(option + " takes a time such as 500ms, 10s or 2m, not '" + text + "'"));
    }
}
