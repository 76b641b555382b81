package io.keelmq.tools.internal;

import java.util.Locale;

/** Counts and sizes as people read them, the same in every locale. */
public final class Units {
    private static final String PREFIXES = "KMGTPE";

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
}
