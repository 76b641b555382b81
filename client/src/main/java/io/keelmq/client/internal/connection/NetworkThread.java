package io.keelmq.client.internal.connection;

import io.netty.channel.EventLoopGroup;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** The thread on which a client's answers arrive. Once the client is closed it drops its tasks. */
@SuppressWarnings("FutureReturnValueIgnored") // tasks check for themselves whether they are still wanted
public final class NetworkThread implements Executor {
    private final EventLoopGroup thread;

    NetworkThread(EventLoopGroup thread) {
        this.thread = thread;
    }

    @Override
    public void execute(Runnable task) {
        schedule(task, 0);
    }

    /** Returns what cancels it. */
    public Runnable schedule(Runnable task, long delayNanos) {
        try {
            if (delayNanos > 0) {
                Future<?> timer = thread.schedule(task, delayNanos, TimeUnit.NANOSECONDS);
                return () -> timer.cancel(false);
            }
            thread.execute(task);
        } catch (RejectedExecutionException closed) {
            // nobody waits for it
        }
        return () -> {};
    }
}
