package io.keelmq.tools.internal.admin;

import io.keelmq.client.KeelException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Waits for the SDK's futures, and rethrows the {@link KeelException} that one has failed with. */
final class Futures {
    private Futures() {}

    static <T> T await(CompletableFuture<T> future) {
        try {
            return future.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new KeelException("interrupted while waiting for a response", false, e);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KeelException failure ? failure : new IllegalStateException(e);
        }
    }
}
