package io.keelmq.store.internal.support;

import io.keelmq.commitlog.internal.disk.Time;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Wakes one waiting background thread. Raising a signal that is already raised costs only a volatile read. */
public final class WakeUpSignal {
    private volatile boolean raised;
    private volatile @Nullable Thread waiter;

    public void raise() {
        if (!raised) {
            raised = true;
            LockSupport.unpark(waiter);
        }
    }

    /** Pauses the waiting thread, and saves other threads the cost of waking it meanwhile. */
    public void ignoreFor(long nanos, Time time) {
        raised = true;
        for (long end = time.monotonicNanos() + nanos, rest = nanos; rest > 0; rest = end - time.monotonicNanos()) {
            LockSupport.parkNanos(this, rest);
        }
    }

    /** Waits until the signal is raised or at most this long, and then resets it. It may return early. */
    public void await(long nanos) {
        waiter = Thread.currentThread();
        if (!raised) {
            LockSupport.parkNanos(this, nanos);
        }
        raised = false;
    }
}
