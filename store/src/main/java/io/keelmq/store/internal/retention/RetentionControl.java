package io.keelmq.store.internal.retention;

import io.keelmq.store.internal.config.RetentionPolicy;
import java.util.concurrent.atomic.AtomicBoolean;

/** What an operator can change about retention while the store runs. Any thread. */
public final class RetentionControl {
    private final AtomicBoolean atAnyHour = new AtomicBoolean();
    private volatile RetentionPolicy policy;

    public RetentionControl(RetentionPolicy policy) {
        this.policy = policy;
    }

    public RetentionPolicy policy() {
        return policy;
    }

    public long maxLogBytes() {
        return policy.maxLogBytes();
    }

    public void set(RetentionPolicy value) {
        policy = value;
    }

    /** The next pass deletes what has expired, whatever the hour. */
    public void ignoreHourOnce() {
        atAnyHour.set(true);
    }

    boolean takeAnyHour() {
        return atAnyHour.getAndSet(false);
    }
}
