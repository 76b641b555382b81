package io.keelmq.client.internal.connection;

import io.keelmq.client.KeelException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.CompletionException;

/** Turns the failures inside the SDK into those of its API. */
public final class Failures {
    public interface Call<T> {
        T run() throws IOException;
    }

    public interface Action {
        void run() throws IOException;
    }

    private Failures() {}

    public static <T> T unchecked(Call<T> call) {
        try {
            return call.run();
        } catch (IOException e) {
            throw forUsers(e);
        }
    }

    public static void run(Action action) {
        try {
            action.run();
        } catch (IOException e) {
            throw forUsers(e);
        }
    }

    public static KeelException forUsers(Throwable failure) {
        ClientException cause = causeOf(failure);
        return new KeelException(String.valueOf(cause.getMessage()), cause.isTemporary(), cause);
    }

    /** What a future has failed with, unwrapped. */
    public static ClientException causeOf(Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        if (cause instanceof ClientException known) {
            return known;
        }
        return new ClientException(
                cause instanceof InterruptedIOException ? String.valueOf(cause.getMessage()) : cause.toString(), cause);
    }

    /** Keeps the thread's interrupt. */
    public static KeelException interrupted(String whileDoing) {
        Thread.currentThread().interrupt();
        return new KeelException("interrupted while " + whileDoing, true, null);
    }
}
