package io.keelmq.store.internal.read;

import io.keelmq.store.internal.repair.RepairService;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/**
 * Runs store calls that may block on a thread pool. A call that finds damage is retried after the repair, and holds no
 * thread meanwhile.
 */
public final class BlockingExecutor {
    public interface Call<T> {
        T run() throws IOException;
    }

    /** A look-up may find several damaged files in turn, but a disk that loses every repair must end in an error. */
    private static final int MAX_REPAIRS = 64;

    private final Executor executor;
    private final RepairService repairService;

    public BlockingExecutor(Executor executor, RepairService repairService) {
        this.executor = executor;
        this.repairService = repairService;
    }

    public <T> CompletableFuture<T> submit(Call<T> read) {
        CompletableFuture<T> result = new CompletableFuture<>();
        schedule(read, result, 0);
        return result;
    }

    /** Runs a step again until it returns false. Other calls get their turn between the steps. */
    public CompletableFuture<Void> repeat(Call<Boolean> step) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        continueWith(step, done);
        return done;
    }

    /** Loops while steps complete at once, as they do on the caller's thread, where recursion would overflow the stack. */
    private void continueWith(Call<Boolean> step, CompletableFuture<Void> done) {
        CompletableFuture<Boolean> last;
        do {
            last = submit(step);
        } while (last.isDone() && !last.isCompletedExceptionally() && last.join());
        var unused = last.whenComplete((more, failure) -> {
            if (failure != null) {
                done.completeExceptionally(failure);
            } else if (more) {
                continueWith(step, done);
            } else {
                done.complete(null);
            }
        });
    }

    private <T> void schedule(Call<T> read, CompletableFuture<T> result, int repairs) {
        try {
            executor.execute(() -> attempt(read, result, repairs));
        } catch (RejectedExecutionException e) {
            result.completeExceptionally(new IOException("the broker is stopping", e));
        }
    }

    private <T> void attempt(Call<T> read, CompletableFuture<T> result, int repairs) {
        try {
            result.complete(read.run());
        } catch (IOException | RuntimeException | InternalError e) {
            // The JVM reports an unreadable mapped page as an InternalError.
            CompletableFuture<Void> repair = repairs < MAX_REPAIRS ? repairService.repairFor(e) : null;
            if (repair == null) {
                result.completeExceptionally(e);
                return;
            }
            var unused = repair.whenComplete((nothing, failure) -> {
                if (failure == null) {
                    schedule(read, result, repairs + 1);
                } else {
                    result.completeExceptionally(failure);
                }
            });
        }
    }
}
