package io.keelmq.store.internal.delivery;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the items of calls that wait for the delivery thread into one operation, so that they share its write. The
 * batch takes items until the operation starts. Thread-safe.
 */
final class CallBatcher<T, R> {
    /** Bounds how long one operation holds the delivery lock. */
    private static final int MAX_ITEMS = 4096;

    /** Submits an operation, which calls {@code take} when it starts, and again if it is retried. */
    interface Operation<T, R> {
        CompletableFuture<R> submit(Supplier<List<T>> take);
    }

    private final class Batch {
        final List<T> items = new ArrayList<>();
        final CompletableFuture<R> result = new CompletableFuture<>();
    }

    private final Operation<T, R> operation;
    private @Nullable Batch open;

    CallBatcher(Operation<T, R> operation) {
        this.operation = operation;
    }

    /** Returns the result of the whole batch. */
    CompletableFuture<R> add(List<T> items) {
        Batch batch;
        synchronized (this) {
            if (open != null && open.items.size() < MAX_ITEMS) {
                open.items.addAll(items);
                return open.result;
            }
            batch = new Batch();
            batch.items.addAll(items);
            open = batch;
        }
        var unused = operation.submit(() -> close(batch)).whenComplete((value, failure) -> {
            var ignored = close(batch); // it may have failed before it started
            if (failure == null) {
                batch.result.complete(value);
            } else {
                batch.result.completeExceptionally(failure);
            }
        });
        return batch.result;
    }

    private synchronized List<T> close(Batch batch) {
        if (open == batch) {
            open = null;
        }
        return batch.items;
    }
}
