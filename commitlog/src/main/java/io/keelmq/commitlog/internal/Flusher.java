package io.keelmq.commitlog.internal;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Forces the log for all who wait, with one force. A failed force is final. Starts no thread. */
public final class Flusher {
    private final LogWriter log;
    private final Runnable requestFlush;
    private final Runnable onFlushed;
    private final Consumer<IOException> onFailure;
    private final AtomicReference<CompletableFuture<Void>> nextFlush = new AtomicReference<>(new CompletableFuture<>());
    private @Nullable IOException failure;

    /** {@code requestFlush} must see to it that {@link #flush} is called soon. */
    public Flusher(LogWriter log, Runnable requestFlush, Runnable onFlushed, Consumer<IOException> onFailure) {
        this.log = log;
        this.requestFlush = requestFlush;
        this.onFlushed = onFlushed;
        this.onFailure = onFailure;
    }

    /** Completes when all that is written now is on disk. Any thread. */
    public CompletableFuture<Void> whenFlushed() {
        CompletableFuture<Void> future = requireNonNull(nextFlush.get());
        requestFlush.run();
        return future;
    }

    /** Asks for a force without waiting for it. Any thread. */
    public void flushSoon() {
        requestFlush.run();
    }

    /** Forces all that is written, and answers those who wait. Any thread that may block. */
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

    /** As {@link #flush}, for what must also be on this machine's disk where a group vouches for the log. */
    public void flushToDisk() throws IOException {
        flush();
        log.flushLocally();
    }

    /** Returns once the record at this position is on disk. Any thread that may block. */
    public void flushThrough(long position) throws IOException {
        if (position >= log.flushed()) {
            flush();
        }
    }

    /** For a log that will not be forced again. */
    public void failWaiters(IOException cause) {
        requireNonNull(nextFlush.get()).completeExceptionally(cause);
    }

    /** Reports a force of the log that failed elsewhere: it has used up the error that the next one would have got. */
    public synchronized void fail(IOException cause) {
        if (failure == null) {
            failure = cause;
            onFailure.accept(cause);
        }
    }
}
