package io.keelmq.client;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.IoAction;
import io.keelmq.client.internal.produce.SendFailure;
import java.io.IOException;

/** Converts the checked exceptions of the SDK's internals to {@link KeelException}. */
final class ApiExceptions {
    interface IoSupplier<T> {
        T get() throws IOException;
    }

    private ApiExceptions() {}

    static <T> T unchecked(IoSupplier<T> call) {
        try {
            return call.get();
        } catch (IOException e) {
            throw toKeelException(e);
        }
    }

    static void run(IoAction action) {
        try {
            action.run();
        } catch (IOException e) {
            throw toKeelException(e);
        }
    }

    static KeelException toKeelException(Throwable failure) {
        ClientException cause = Futures.causeOf(failure);
        return new KeelException(String.valueOf(cause.getMessage()), cause.isTemporary(), cause);
    }

    static SendException toSendException(SendFailure failure) {
        return new SendException(
                String.valueOf(failure.getMessage()),
                failure.isTemporary(),
                failure.messageId(),
                failure.mayHaveStored(),
                failure.getCause());
    }

    /** Also restores the thread's interrupt flag. */
    static KeelException interrupted(String activity) {
        Thread.currentThread().interrupt();
        return new KeelException("interrupted while " + activity, true, null);
    }
}
