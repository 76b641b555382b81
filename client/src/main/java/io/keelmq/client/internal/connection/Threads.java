package io.keelmq.client.internal.connection;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Creates and joins the SDK's threads, and names them by role for thread dumps. */
public final class Threads {
    private Threads() {}

    public static Thread start(String role, boolean daemon, Runnable work) {
        Thread thread = newThread(role, daemon, work);
        thread.start();
        return thread;
    }

    /**
     * Returns an executor with one daemon thread, started by the first task. It drops tasks after shutdown and beyond
     * the queue limit.
     */
    public static ThreadPoolExecutor singleThreadExecutor(String role, int maxWaiting) {
        return new ThreadPoolExecutor(
                1,
                1,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(maxWaiting),
                work -> newThread(role, true, work),
                new ThreadPoolExecutor.DiscardPolicy());
    }

    public static Thread newThread(String role, boolean daemon, Runnable work) {
        Thread thread = new Thread(work, "keelmq-" + role);
        thread.setDaemon(daemon);
        return thread;
    }

    /** Waits uninterruptibly, because closing must complete, and then restores the interrupt flag. */
    public static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
