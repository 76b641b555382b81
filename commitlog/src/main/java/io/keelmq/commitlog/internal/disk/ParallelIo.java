package io.keelmq.commitlog.internal.disk;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;

/** Applies a file operation to each item of a list, with several threads if the list is long. */
public final class ParallelIo {
    /** Must be thread-safe. */
    public interface Operation<T> {
        void apply(T item) throws IOException;
    }

    private static final int ROUND_ITEMS = 4096;
    private static final int MIN_ITEMS_PER_THREAD = 128;

    private ParallelIo() {}

    /**
     * Works in rounds. Before each, it reports how many items are done and asks how many threads it may use. No
     * operation is still running when it returns or throws the failure of one.
     */
    public static <T> void forEach(List<T> items, IntSupplier threads, IntConsumer progress, Operation<T> operation)
            throws IOException {
        for (int from = 0; from < items.size(); from += ROUND_ITEMS) {
            progress.accept(from);
            List<T> round = items.subList(from, Math.min(items.size(), from + ROUND_ITEMS));
            int count = Math.min(threads.getAsInt(), round.size() / MIN_ITEMS_PER_THREAD);
            if (count <= 1) {
                inSequence(round, operation);
            } else {
                inParallel(round, count, operation);
            }
        }
    }

    private static <T> void inSequence(List<T> items, Operation<T> operation) throws IOException {
        for (T item : items) {
            operation.apply(item);
        }
    }

    private static <T> void inParallel(List<T> items, int threads, Operation<T> operation) throws IOException {
        List<Callable<Boolean>> shares = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            List<T> share = items.subList(items.size() * i / threads, items.size() * (i + 1) / threads);
            shares.add(() -> {
                inSequence(share, operation);
                return true;
            });
        }
        ExecutorService pool = Executors.newFixedThreadPool(threads, task -> new Thread(task, "keel-files"));
        try {
            for (Future<Boolean> share : pool.invokeAll(shares)) {
                share.get();
            }
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException cause) {
                throw cause;
            }
            throw new IllegalStateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while working on " + items.size() + " files");
        } finally {
            pool.shutdown();
        }
    }
}
