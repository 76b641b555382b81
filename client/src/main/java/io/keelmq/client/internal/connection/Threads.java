package io.keelmq.client.internal.connection;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads of clients, named so that a thread dump tells them apart. */
public final class Threads {
    private Threads() {}

    public static Thread start(String role, boolean daemon, Runnable work) {
        Thread thread = newThread(role, daemon, work);
        thread.start();
        return thread;
    }

    /** One daemon thread, which starts with the first task. Tasks are dropped after the shutdown, or beyond the limit. */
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

    /** Closing must get to its end, so an interrupt is only kept for later. */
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
