package io.keelmq.commitlog.internal;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Flushes the CommitLog with one fsync for all waiting senders (group commit). A failed flush is never retried. It
 * starts no thread.
 */
public final class Flusher {
    private final LogWriter log;
    private final Runnable requestFlush;
    private final Runnable onFlushed;
    private final Consumer<IOException> onFailure;
    private final AtomicReference<CompletableFuture<Void>> nextFlush = new AtomicReference<>(new CompletableFuture<>());
    private @Nullable IOException failure;

    /** {@code requestFlush} must cause {@link #flush} to be called soon. */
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
    public synchronized void flush() throws IOException {
        CompletableFuture<Void> current = requireNonNull(nextFlush.getAndSet(new CompletableFuture<>()));
        long before = log.flushed();
        if (failure == null) {
            try {
                log.flush();
            } catch (IOException e) {
                fail(e);
            }
        }
        if (failure != null) {
            current.completeExceptionally(failure);
            throw failure;
        }
        if (log.flushed() > before) {
            onFlushed.run();
        }
        current.complete(null);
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
    public void failWaiters(IOException cause) {
        requireNonNull(nextFlush.get()).completeExceptionally(cause);
    }

    /** Records that another caller's fsync of the log failed. The kernel reports such an error only once. */
    public synchronized void fail(IOException cause) {
        if (failure == null) {
            failure = cause;
            onFailure.accept(cause);
        }
    }
}
