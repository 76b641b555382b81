package io.keelmq.store.internal.support;

import io.keelmq.commitlog.internal.disk.Time;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Wakes one waiting thread. Raising it costs a volatile read while it is up. */
public final class WakeUpSignal {
    private volatile boolean raised;
    private volatile @Nullable Thread waiter;

    public void raise() {
        if (!raised) {
            raised = true;
            LockSupport.unpark(waiter);
        }
    }

    /** For the waiting thread: pauses, and spares others the cost of waking it meanwhile. */
    public void ignoreFor(long nanos, Time time) {
        raised = true;
        for (long end = time.monotonicNanos() + nanos, rest = nanos; rest > 0; rest = end - time.monotonicNanos()) {
            LockSupport.parkNanos(this, rest);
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
