package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.Threads;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Completes the application's futures on a separate thread, so that the application's code never blocks the network
 * thread.
 */
public final class CallbackExecutor implements Executor {
    private final ThreadPoolExecutor executor = Threads.singleThreadExecutor("callbacks", Integer.MAX_VALUE);
    private volatile @Nullable Thread thread;

    public CallbackExecutor() {
        // The thread is known before it runs, so that close() also waits for a first task that has not begun.
        ThreadFactory factory = executor.getThreadFactory();
        executor.setThreadFactory(work -> {
            Thread created = factory.newThread(work);
            thread = created;
            return created;
        });
    }

    @Override
    public void execute(Runnable task) {
        executor.execute(task);
    }

    boolean isCurrentThread() {
        return Thread.currentThread().equals(thread);
    }

    /** Runs the tasks that are already queued, and waits for them. */
    public void close() {
        executor.shutdown();
        Thread running = thread;
        if (running != null && !isCurrentThread()) {
            Threads.join(running);
        }
    }
}
