package io.keelmq.store.internal;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Holds the thread pools for store calls that may block. Each thread starts on first use.
 *
 * @param lookups runs searches by key, time and position, so that they cannot delay the pulls on {@code readers}
 * @param delivery has one thread, so that delivery operations keep the order of their requests
 * @param pops each has one thread
 */
record StoreExecutors(Executor readers, Executor lookups, Executor delivery, List<Executor> pops) {

    private static final int POP_THREADS = 4;
    static final StoreExecutors CALLER =
            new StoreExecutors(Runnable::run, Runnable::run, Runnable::run, List.of(Runnable::run));

    static StoreExecutors threads() {
        List<Executor> pops = IntStream.rangeClosed(1, POP_THREADS)
                .<Executor>mapToObj(number -> pool("keel-pop" + number, 1))
                .toList();
        return new StoreExecutors(pool("keel-reader", 2), pool("keel-lookup", 2), pool("keel-delivery", 1), pops);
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
        for (Executor executor : Stream.concat(pops.stream(), Stream.of(readers, lookups, delivery))
                .toList()) {
            if (executor instanceof ExecutorService pool) {
                pool.shutdown();
                ended &= pool.awaitTermination(1, TimeUnit.MINUTES);
            }
        }
        return ended;
    }
}
