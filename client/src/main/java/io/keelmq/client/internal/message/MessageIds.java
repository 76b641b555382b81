package io.keelmq.client.internal.message;

import java.security.SecureRandom;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.HexFormat;

/**
 * Generates message ids in the format that RocketMQ's tools parse. Those tools connect to the first eight bytes as an
 * address and port, so these ids hold loopback and an invalid port. The tools also start their search at the id's time.
 * Thread-safe.
 *
 * <pre>
 *  0           4        10                          14        16
 *  | 127.0.0.1 | random | ms since the month began  | counter |
 * </pre>
 */
public final class MessageIds {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private String prefix = "";
    private long monthStartMillis;
    private long monthEndMillis;
    private long stamp;

    public synchronized String next(long nowMillis) {
        if (nowMillis < monthStartMillis || nowMillis >= monthEndMillis) {
            ZoneId zone = ZoneId.systemDefault();
            YearMonth month = YearMonth.from(Instant.ofEpochMilli(nowMillis).atZone(zone));
            monthStartMillis = month.atDay(1).atStartOfDay(zone).toInstant().toEpochMilli();
            monthEndMillis =
                    month.plusMonths(1).atDay(1).atStartOfDay(zone).toInstant().toEpochMilli();
            prefix = "7F000001" + HEX.toHexDigits(new SecureRandom().nextLong() | 1L << 47, 12);
            stamp = 0;
        }
        stamp = Math.max(stamp + 1, (nowMillis - monthStartMillis) << 16); // increases even if the clock goes back
        return prefix + HEX.toHexDigits(stamp, 12);
    }
}
