package io.keelmq.core.internal.inspect;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs operators' requests on threads of their own, so that slow ones do not delay sends and pulls. Each {@link Lane} has
 * its own threads and its own limit, so that it cannot starve the others either.
 */
public final class AdminExecutor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AdminExecutor.class);
    private static final int MAX_WAITING = 256;
    private static final Duration STORE_TIMEOUT = Duration.ofSeconds(8);

    public interface Work<T> {
        T run() throws IOException;
    }

    /** A kind of work. */
    public enum Lane {
        REQUESTS("keel-admin", 2),
        /** Searches for messages, which can wait seconds for the store. */
        SEARCHES("keel-search", 2),
        /** Scrapes and periodic samples. */
        MONITORING("keel-monitor", 1);

        private final String threadName;
        private final int threads;

        Lane(String threadName, int threads) {
            this.threadName = threadName;
            this.threads = threads;
        }
    }

    private record Pool(ScheduledThreadPoolExecutor threads, Semaphore room) {}

    private final List<Pool> pools =
            Stream.of(Lane.values()).map(AdminExecutor::newPool).toList();

    /** Its threads start on first use. */
    private static Pool newPool(Lane lane) {
        return new Pool(
                new ScheduledThreadPoolExecutor(lane.threads, work -> {
                    Thread thread = new Thread(work, lane.threadName);
                    thread.setDaemon(true);
                    return thread;
                }),
                new Semaphore(MAX_WAITING));
    }

    @SuppressWarnings("EnumOrdinal") // the list is built from values()
    private Pool poolOf(Lane lane) {
        return pools.get(lane.ordinal());
    }

    public <T> CompletableFuture<T> submit(Work<T> work) {
        return submit(Lane.REQUESTS, work);
    }

    public <T> CompletableFuture<T> submit(Lane lane, Work<T> work) {
        ScheduledThreadPoolExecutor threads = poolOf(lane).threads();
        Semaphore room = poolOf(lane).room();
        if (threads.isShutdown() || !room.tryAcquire()) {
            return CompletableFuture.failedFuture(
                    new BrokerException(Status.BUSY, "too many admin requests are waiting; try again"));
        }
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return work.run();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    } finally {
                        room.release();
                    }
                },
                threads);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the task ends with the threads
    public void every(Duration period, Runnable task) {
        Runnable guarded = () -> {
            try {
                task.run();
            } catch (RuntimeException e) { // an uncaught exception would cancel all later runs
                LOG.error("Sampling failed", e);
            }
        };
        poolOf(Lane.MONITORING).threads().scheduleWithFixedDelay(guarded, 0, period.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Waits a few seconds for the store, and then refuses, because an index rebuild may take much longer. */
    public static <T> T await(CompletableFuture<T> future) {
        return within(STORE_TIMEOUT, future)
                .orElseThrow(() -> new BrokerException(
                        Status.BUSY, "the store has not responded in time; it may be rebuilding a queue or its index"));
    }

    /** Returns empty if the future takes longer. */
    public static <T> Optional<T> within(Duration time, CompletableFuture<T> future) {
        try {
            return Optional.of(future.get(time.toNanos(), TimeUnit.NANOSECONDS));
        } catch (TimeoutException e) {
            return Optional.empty();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BrokerException(Status.UNAVAILABLE, "the broker is stopping");
        } catch (ExecutionException e) {
            throw new CompletionException(e.getCause());
        }
    }

    /**
     * Interrupting is safe, because these threads use none of the store's file channels, which an interrupt would
     * close.
     */
    @Override
    public void close() {
        pools.forEach(pool -> pool.threads().shutdownNow());
        try {
            for (Pool pool : pools) {
                var unused = pool.threads().awaitTermination(STORE_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
