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
    private final Runnable requestForce;
    private final Runnable onForced;
    private final Consumer<IOException> onFailure;
    private final AtomicReference<CompletableFuture<Void>> nextForce = new AtomicReference<>(new CompletableFuture<>());
    private @Nullable IOException failure;

    /** {@code requestForce} must see to it that {@link #flush} is called soon. */
    public Flusher(LogWriter log, Runnable requestForce, Runnable onForced, Consumer<IOException> onFailure) {
        this.log = log;
        this.requestForce = requestForce;
        this.onForced = onForced;
        this.onFailure = onFailure;
    }

    /** Completes when all that is written now is on disk. Any thread. */
    public CompletableFuture<Void> whenFlushed() {
        CompletableFuture<Void> force = requireNonNull(nextForce.get());
        requestForce.run();
        return force;
    }

    /** Asks for a force without waiting for it. Any thread. */
    public void flushSoon() {
        requestForce.run();
    }

    /** Forces all that is written, and answers those who wait. Any thread that may block. */
    public synchronized void flush() throws IOException {
        CompletableFuture<Void> waiting = requireNonNull(nextForce.getAndSet(new CompletableFuture<>()));
        long before = log.flushed();
        if (failure == null) {
            try {
                log.flush();
            } catch (IOException e) {
                fail(e);
            }
        }
        if (failure != null) {
            waiting.completeExceptionally(failure);
            throw failure;
        }
        if (log.flushed() > before) {
            onForced.run();
        }
        waiting.complete(null);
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
    public void failWaiting(IOException cause) {
        requireNonNull(nextForce.get()).completeExceptionally(cause);
    }

    /** Reports a force of the log that failed elsewhere: it has used up the error that the next one would have got. */
    public synchronized void fail(IOException cause) {
        if (failure == null) {
            failure = cause;
            onFailure.accept(cause);
        }
    }
}
