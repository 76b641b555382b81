package io.keelmq.store.internal.simulation;

import io.keelmq.commitlog.internal.Flusher;
import io.keelmq.store.internal.append.Appender;
import io.keelmq.store.internal.delivery.DeliveryWriter;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.metadata.StateWriter;
import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Set;

/**
 * Tells which store locks the simulation's only thread holds, and so which other work may run while it waits for the
 * disk. The locks are reentrant and would not block it, so it asks the JVM.
 */
enum HeldLocks {
    NONE,
    /** The flush and state locks, which sends, reads and the dispatcher do not take. */
    FLUSH_OR_STATE,
    OTHERS;

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final int MAX_FRAMES = 64;
    private static final Set<String> FLUSH_OR_STATE_MONITORS =
            Set.of(Flusher.class.getName(), StateWriter.class.getName(), ConsumerOffsets.class.getName());
    /** These classes hold locks that are not monitors. */
    private static final Set<String> LOCKING_CLASSES =
            Set.of(Appender.class.getName(), Dispatcher.class.getName(), DeliveryWriter.class.getName());

    static HeldLocks now() {
        long[] self = {Thread.currentThread().getId()};
        ThreadInfo thread = THREADS.getThreadInfo(self, true, false, MAX_FRAMES)[0];
        for (StackTraceElement frame : thread.getStackTrace()) {
            if (LOCKING_CLASSES.contains(frame.getClassName())) {
                return OTHERS;
            }
        }
        HeldLocks held = NONE;
        for (MonitorInfo monitor : thread.getLockedMonitors()) {
            if (!FLUSH_OR_STATE_MONITORS.contains(monitor.getClassName())) {
                return OTHERS;
            }
            held = FLUSH_OR_STATE;
        }
        return held;
    }
}
