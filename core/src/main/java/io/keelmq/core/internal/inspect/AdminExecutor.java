package io.keelmq.core.internal.inspect;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs operators' requests on two threads of their own, so that slow ones do not delay sends and pulls. */
public final class AdminExecutor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AdminExecutor.class);
    private static final int MAX_WAITING = 256;
    private static final Duration STORE_TIMEOUT = Duration.ofSeconds(8);

    public interface Work<T> {
        T run() throws IOException;
    }

    private final Semaphore room = new Semaphore(MAX_WAITING);
    private final ScheduledThreadPoolExecutor threads = new ScheduledThreadPoolExecutor(2, work -> {
        Thread thread = new Thread(work, "keel-admin");
        thread.setDaemon(true);
        return thread;
    });

    public <T> CompletableFuture<T> submit(Work<T> work) {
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
        threads.scheduleWithFixedDelay(guarded, 0, period.toNanos(), TimeUnit.NANOSECONDS);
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
        threads.shutdownNow();
        try {
            var unused = threads.awaitTermination(STORE_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
