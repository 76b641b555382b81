package io.keelmq.core.internal.session;

import java.util.concurrent.ScheduledFuture;

/** Gives the core access to the network thread that serves a connection, without showing it Netty. */
public interface EventLoop {
    /** Runs the task on the loop. Callable from any thread. Returns false if the loop has stopped. */
    boolean execute(Runnable task);

    /** Runs the task once the loop has handled the requests that are waiting now, or at once if it has stopped. */
    default void afterWaitingRequests(Runnable task) {
        if (!execute(task)) {
            task.run();
        }
    }

    ScheduledFuture<?> schedule(Runnable task, long delayNanos);

    long nowNanos();

    /** Whether so many response bytes are waiting for their sockets that new responses should be small. */
    boolean isCongested();
}
