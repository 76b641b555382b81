package io.keelmq.store.internal.retention;

import io.keelmq.store.internal.config.RetentionPolicy;
import java.util.concurrent.atomic.AtomicBoolean;

/** Holds the retention policy, which an operator can change while the store runs. Thread-safe. */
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

    /** Makes the next pass delete expired files at any hour. */
    public void ignoreHourOnce() {
        atAnyHour.set(true);
    }

    boolean consumeAnyHourRequest() {
        return atAnyHour.getAndSet(false);
    }
}
