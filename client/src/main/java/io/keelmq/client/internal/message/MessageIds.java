package io.keelmq.client.internal.message;

import java.security.SecureRandom;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.HexFormat;

/**
 * Makes ids in the shape that RocketMQ's tools take apart. They dial the first eight bytes as an address and port, so ours
 * are loopback and no port; and they search from the time in it. Any thread.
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
        stamp = Math.max(stamp + 1, (nowMillis - monthStartMillis) << 16); // it grows even if the clock goes back
        return prefix + HEX.toHexDigits(stamp, 12);
    }
}
