package io.keelmq.core.internal.stats;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Tracks how much a total has grown over the last minute, hour and day. Thread-safe. */
public final class WindowedCounter {
    public enum Window {
        MINUTE(TimeUnit.SECONDS.toNanos(10), 6),
        HOUR(TimeUnit.MINUTES.toNanos(10), 6),
        DAY(TimeUnit.HOURS.toNanos(1), 24);

        private final long stepNanos;
        private final int steps;

        Window(long stepNanos, int steps) {
            this.stepNanos = stepNanos;
            this.steps = steps;
        }
    }

    public record Growth(long amount, double perSecond) {
        public static final Growth NONE = new Growth(0, 0);
    }

    private record Point(long nanos, long count) {}

    /** Empty until the total first grows, because most topics of a large broker are quiet. */
    private final Map<Window, Deque<Point>> points = new EnumMap<>(Window.class);

    private final long startNanos;
    private long total;
    private long count;
    private long nowNanos;

    public WindowedCounter(long total, long nowNanos) {
        this.total = total;
        this.nowNanos = nowNanos;
        startNanos = nowNanos;
    }

    /** A total that falls, as after an offset reset, counts as no growth. */
    public synchronized void update(long newTotal, long newNanos) {
        if (count > 0 || newTotal > total) {
            for (Window window : Window.values()) {
                long spanNanos = window.steps * window.stepNanos;
                Deque<Point> kept = points.computeIfAbsent(
                        window,
                        first -> new ArrayDeque<>(
                                List.of(new Point(nowNanos - Math.min(spanNanos, nowNanos - startNanos), 0))));
                if (nowNanos - kept.getLast().nanos() >= window.stepNanos) {
                    kept.add(new Point(nowNanos, count));
                }
                while (kept.size() > 1 && newNanos - kept.getFirst().nanos() > spanNanos + window.stepNanos) {
                    kept.remove();
                }
            }
        }
        count += Math.max(0, newTotal - total);
        total = newTotal;
        nowNanos = newNanos;
    }

    /** The rate is averaged over at least ten seconds, so that the first burst after a start does not inflate it. */
    public synchronized Growth over(Window window) {
        Deque<Point> kept = points.get(window);
        if (kept == null) {
            return Growth.NONE;
        }
        long amount = count - kept.getFirst().count();
        long nanos = Math.max(nowNanos - kept.getFirst().nanos(), Window.MINUTE.stepNanos);
        return new Growth(amount, (double) amount * 1e9 / (double) nanos);
    }
}
