package io.keelmq.core.internal.security;

import io.keelmq.commitlog.internal.disk.Time;

/**
 * Limits a rate, and allows a burst of one second's worth. A caller that takes more than is left makes later callers
 * wait until the debt is paid.
 */
final class TokenBucket {
    private final Time time;
    private double tokens = Double.MAX_VALUE;
    private long lastNanos;

    TokenBucket(Time time) {
        this.time = time;
        lastNanos = time.monotonicNanos();
    }

    synchronized boolean take(int amount, int perSecond) {
        long now = time.monotonicNanos();
        tokens = Math.min(perSecond, tokens + (double) (now - lastNanos) * perSecond / 1e9);
        lastNanos = now;
        if (tokens < 1) {
            return false;
        }
        tokens -= amount;
        return true;
    }

    synchronized long millisUntilNext(int perSecond) {
        return (long) Math.ceil(Math.max(0, 1 - tokens) * 1000 / perSecond);
    }
}
