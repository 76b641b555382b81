package io.keelmq.store.internal.delivery;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the items of many calls into one delivery operation, so that they share its write. The batch takes items until
 * the operation starts. Thread-safe.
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
        final AtomicBoolean submitted = new AtomicBoolean();
    }

    private final Operation<T, R> operation;
    private @Nullable Batch open;

    CallBatcher(Operation<T, R> operation) {
        this.operation = operation;
    }

    /**
     * Returns the result of the whole batch.
     *
     * @param submitter submits a new batch, at once or when the caller has no more items at hand
     */
    CompletableFuture<R> add(List<T> items, Executor submitter) {
        Batch full;
        Batch batch;
        synchronized (this) {
            if (open != null && open.items.size() < MAX_ITEMS) {
                open.items.addAll(items);
                return open.result;
            }
            full = open;
            batch = new Batch();
            batch.items.addAll(items);
            open = batch;
        }
        submit(full);
        submitter.execute(() -> submit(batch));
        return batch.result;
    }

    /** Submits the items gathered so far, for a call that must not overtake them. */
    void submitNow() {
        Batch batch;
        synchronized (this) {
            batch = open;
        }
        submit(batch);
    }

    private void submit(@Nullable Batch batch) {
        if (batch == null || batch.submitted.getAndSet(true)) {
            return;
        }
        var unused = operation.submit(() -> close(batch)).whenComplete((value, failure) -> {
            var ignored = close(batch); // it may have failed before it started
            if (failure == null) {
                batch.result.complete(value);
            } else {
                batch.result.completeExceptionally(failure);
            }
        });
    }

    private synchronized List<T> close(Batch batch) {
        if (open == batch) {
            open = null;
        }
        return batch.items;
    }
}
