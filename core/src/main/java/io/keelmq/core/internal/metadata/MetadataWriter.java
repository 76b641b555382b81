package io.keelmq.core.internal.metadata;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Runs changes of topics and groups one at a time on its own thread, because each blocks until it is flushed.
 * Thread-safe.
 */
public final class MetadataWriter implements AutoCloseable {
    private static final int STOP_SECONDS = 10;

    private final ExecutorService thread = Executors.newSingleThreadExecutor(task -> new Thread(task, "keel-metadata"));
    private volatile boolean closed;

    public interface Change {
        void apply() throws IOException;
    }

    /** The queue is bounded by its callers: a connection waits for one change before it asks for another. */
    public CompletableFuture<Void> submit(Change change) {
        return CompletableFuture.runAsync(
                () -> {
                    try {
                        if (closed) {
                            throw new IOException("the broker is stopping");
                        }
                        change.apply();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                thread);
    }

    /** Lets the running change finish and drops the rest. It does not interrupt, as that would close the store's files. */
    @Override
    public void close() {
        closed = true;
        thread.shutdown();
        try {
            thread.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
