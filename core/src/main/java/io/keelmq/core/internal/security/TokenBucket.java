package io.keelmq.core.internal.security;

import io.keelmq.commitlog.internal.disk.Time;

/** Allows so much a second, and a second's worth at once. One that asks for more than is left pays it off afterwards. */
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
