package io.keelmq.tools.internal.benchmark;

import java.io.Closeable;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Abstracts the client library that the {@code produce} and {@code consume} workloads measure, with its default
 * settings.
 */
interface ClientLibrary {
    interface AsyncProducer extends Closeable {
        /** {@code done} receives null on success, or else the failure, on any thread. */
        void sendAsync(byte[] body, String tag, String key, Consumer<@Nullable Throwable> done) throws IOException;
    }

    String title();

    AsyncProducer producer(String topic) throws IOException;

    /** Starts a push consumer at the earliest message. The handler gets the size of each body, on any thread. */
    Closeable consume(String group, String topic, IntConsumer handler) throws IOException;
}
