package io.keelmq.client.internal.connection;

import io.netty.channel.EventLoopGroup;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** Runs tasks on the thread that does a client's network I/O. Tasks are dropped once the client is closed. */
@SuppressWarnings("FutureReturnValueIgnored") // each task checks whether it is still needed
public final class NetworkThread implements Executor {
    private final EventLoopGroup thread;

    NetworkThread(EventLoopGroup thread) {
        this.thread = thread;
    }

    @Override
    public void execute(Runnable task) {
        schedule(task, 0);
    }

    /** Returns an action that cancels the task. */
    public Runnable schedule(Runnable task, long delayNanos) {
        try {
            if (delayNanos > 0) {
                Future<?> timer = thread.schedule(task, delayNanos, TimeUnit.NANOSECONDS);
                return () -> timer.cancel(false);
            }
            thread.execute(task);
        } catch (RejectedExecutionException closed) {
            // The client is closed, so nobody waits for the task.
        }
        return () -> {};
    }
}
