package io.keelmq.client.internal.connection;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;

/**
 * Waits for and combines the SDK's futures, each of which has its own timeout. The blocking methods must not run on the
 * network thread.
 */
public final class Futures {
    private static final int WINDOW = 256;

    private Futures() {}

    public static <T> T await(CompletableFuture<T> future) throws IOException {
        try {
            return future.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for a response");
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException failure) {
                throw failure;
            }
            throw new IllegalStateException("a request failed in the client", e);
        }
    }

    /** Transforms a future's result, and may fail with a {@link ClientException}. */
    public interface Step<I, T> {
        T apply(I input) throws ClientException;
    }

    public static <I, T> CompletableFuture<T> then(CompletableFuture<I> future, Step<I, T> step) {
        return future.thenApply(input -> {
            try {
                return step.apply(input);
            } catch (ClientException e) {
                throw new CompletionException(e);
            }
        });
    }

    /**
     * Makes one request per item, with a bounded number in flight, and returns the results in the order of the items.
     */
    public static <I, T> List<T> awaitEach(List<I> items, Function<I, CompletableFuture<T>> request)
            throws IOException {
        List<T> responses = new ArrayList<>(items.size());
        Deque<CompletableFuture<T>> inFlight = new ArrayDeque<>();
        for (I item : items) {
            if (inFlight.size() == WINDOW) {
                responses.add(await(inFlight.remove()));
            }
            inFlight.add(request.apply(item));
        }
        while (!inFlight.isEmpty()) {
            responses.add(await(inFlight.remove()));
        }
        return responses;
    }

    /** Unwraps the exception that a future failed with. */
    public static ClientException causeOf(Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        if (cause instanceof ClientException known) {
            return known;
        }
        return new ClientException(
                cause instanceof InterruptedIOException ? String.valueOf(cause.getMessage()) : cause.toString(), cause);
    }
}
