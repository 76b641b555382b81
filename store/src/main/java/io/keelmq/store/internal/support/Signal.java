package io.keelmq.store.internal.support;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Wakes one waiting thread. Raising it costs a volatile read while it is up. */
public final class Signal {
    private volatile boolean raised;
    private volatile @Nullable Thread waiter;

    public void raise() {
        if (!raised) {
            raised = true;
            LockSupport.unpark(waiter);
        }
    }

    /** Waits at most this long, perhaps less, and lowers the signal. */
    public void await(long nanos) {
        waiter = Thread.currentThread();
        if (!raised) {
            LockSupport.parkNanos(this, nanos);
        }
        raised = false;
    }
}
