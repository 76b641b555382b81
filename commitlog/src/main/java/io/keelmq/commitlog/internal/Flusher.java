package io.keelmq.commitlog.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Flushes the CommitLog with one fsync for all waiting senders (group commit). A failed flush is never retried. It
 * starts no thread.
 *
 * <p>In a replica set a flush is a round trip to the followers. Several such flushes may be in flight, so that the
 * network and the nodes' disks work at the same time. They complete in order, and never on the replicator's threads.
 */
public final class Flusher {
    /** The {@code waiters} complete after {@code durable}, once the log's flushed position has moved to {@code end}. */
    private record Batch(long end, CompletableFuture<Void> durable, List<CompletableFuture<Void>> waiters) {}

    private final LogWriter log;
    private final Runnable requestFlush;
    private final Runnable onFlushed;
    private final Consumer<IOException> onFailure;
    private final AtomicReference<CompletableFuture<Void>> nextFlush = new AtomicReference<>(new CompletableFuture<>());
    private final Deque<Batch> inFlight = new ArrayDeque<>();
    private @Nullable IOException failure;

    /** {@code requestFlush} must cause {@link #advance} to be called soon. */
    public Flusher(LogWriter log, Runnable requestFlush, Runnable onFlushed, Consumer<IOException> onFailure) {
        this.log = log;
        this.requestFlush = requestFlush;
        this.onFlushed = onFlushed;
        this.onFailure = onFailure;
    }

    /** Returns a future that completes when everything written so far is on disk. Thread-safe. */
    public CompletableFuture<Void> whenFlushed() {
        CompletableFuture<Void> future = requireNonNull(nextFlush.get());
        requestFlush.run();
        return future;
    }

    /** Requests a flush without waiting for it. Thread-safe. */
    public void flushSoon() {
        requestFlush.run();
    }

    /** Flushes everything written so far, and completes the waiting futures. Blocks. */
    public void flush() throws IOException {
        for (Batch batch : begin()) {
            try {
                batch.durable().join(); // outside the lock, so that later batches can start
            } catch (CompletionException e) {
                break; // the next step reports it
            }
        }
        completeFinished();
    }

    /**
     * Completes the batches that have become durable, and starts the next. It waits for an fsync, but not for other
     * nodes.
     */
    public synchronized void advance() throws IOException {
        if (!inFlight.isEmpty()) {
            completeFinished();
        }
        if (inFlight.isEmpty() || isWorthStartingEarly()) {
            var unused = begin();
            completeFinished();
        }
    }

    /**
     * Each batch has a fixed cost on every node. One that is at least as large as all in flight together keeps batches
     * large under load, and few, while a lone message need not wait for another's round trip.
     */
    private boolean isWorthStartingEarly() {
        long sent = inFlight.getLast().end();
        return log.written() - sent >= sent - log.flushed();
    }

    /** Starts flushing everything written so far, and returns the batches in flight. */
    private synchronized List<Batch> begin() throws IOException {
        CompletableFuture<Void> waiters = requireNonNull(nextFlush.getAndSet(new CompletableFuture<>()));
        long end = log.written(); // read after the swap: later writes wait for the next flush
        Batch last = inFlight.peekLast();
        if (failure == null && last != null && last.end() == end) {
            last.waiters().add(waiters);
            return List.copyOf(inFlight);
        }
        if (failure == null) {
            try {
                CompletableFuture<Void> durable = log.flush(last == null ? log.flushed() : last.end(), end);
                inFlight.add(new Batch(end, durable, new ArrayList<>(List.of(waiters))));
                if (!durable.isDone()) {
                    var unused = durable.whenComplete((nothing, cause) -> requestFlush.run());
                }
                return List.copyOf(inFlight);
            } catch (IOException e) {
                fail(e);
            }
        }
        waiters.completeExceptionally(requireNonNull(failure));
        throw failure;
    }

    private synchronized void completeFinished() throws IOException {
        for (Batch batch; (batch = inFlight.peek()) != null && batch.durable().isDone(); ) {
            try {
                batch.durable().join();
            } catch (CompletionException e) {
                fail(new IOException(requireNonNullElse(e.getCause(), e).getMessage(), e));
                break;
            }
            inFlight.remove();
            if (batch.end() > log.flushed()) {
                log.markFlushed(batch.end());
                onFlushed.run();
            }
            batch.waiters().forEach(waiter -> waiter.complete(null));
        }
        if (failure != null) {
            throw failure;
        }
    }

    /**
     * Like {@link #flush}, but also flushes the local files of a replica, where a flush otherwise means replication.
     */
    public void flushToDisk() throws IOException {
        flush();
        log.flushLocally();
    }

    /** Blocks until the record at this position is on disk. */
    public void flushThrough(long position) throws IOException {
        if (position >= log.flushed()) {
            flush();
        }
    }

    /** Fails the waiting futures, for a log that will not be flushed again. */
    public synchronized void failWaiters(IOException cause) {
        failure = failure == null ? cause : failure;
        failInFlight(cause);
        requireNonNull(nextFlush.get()).completeExceptionally(cause);
    }

    /** Records that another caller's fsync of the log failed. The kernel reports such an error only once. */
    public synchronized void fail(IOException cause) {
        if (failure == null) {
            failure = cause;
            onFailure.accept(cause);
            failInFlight(cause);
        }
    }

    private void failInFlight(IOException cause) {
        for (Batch batch; (batch = inFlight.poll()) != null; ) {
            batch.waiters().forEach(waiter -> waiter.completeExceptionally(cause));
        }
    }
}
