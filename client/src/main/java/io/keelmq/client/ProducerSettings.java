package io.keelmq.client;

import io.keelmq.client.internal.send.SendClient;
import io.keelmq.common.internal.compression.Compressor;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Holds the settings from a producer's builder. */
record ProducerSettings(
        Duration sendTimeout,
        int bufferBytes,
        Compressor compressor,
        @Nullable Transactional transactional) {
    record Transactional(String group, TransactionChecker checker) {}

    String group() {
        return transactional == null ? SendClient.PRODUCER_GROUP : transactional.group();
    }
}
