package io.keelmq.store.internal;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Holds the thread pools for store calls that may block. Each thread starts on first use.
 *
 * @param delivery has one thread, so that delivery operations keep the order of their requests
 */
record StoreExecutors(Executor readers, Executor delivery) {
    static final StoreExecutors CALLER = new StoreExecutors(Runnable::run, Runnable::run);

    static StoreExecutors threads() {
        return new StoreExecutors(pool("keel-reader", 2), pool("keel-delivery", 1));
    }

    private static ExecutorService pool(String name, int threads) {
        AtomicInteger count = new AtomicInteger();
        return Executors.newFixedThreadPool(threads, task -> {
            Thread thread = new Thread(task, name + "-" + count.incrementAndGet());
            thread.setDaemon(true);
            return thread;
        });
    }

    /** Waits for the submitted calls to finish, and returns false if that takes too long. */
    boolean stop() throws InterruptedException {
        boolean ended = true;
        for (Executor executor : List.of(readers, delivery)) {
            if (executor instanceof ExecutorService pool) {
                pool.shutdown();
                ended &= pool.awaitTermination(1, TimeUnit.MINUTES);
            }
        }
        return ended;
    }
}
