package io.keelmq.client.internal.produce;

import io.keelmq.client.TransactionChecker;
import io.keelmq.client.internal.message.Compressor;
import io.keelmq.client.internal.send.Sender;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a producer's builder has gathered. */
public record ProducerSettings(
        Duration sendTimeout,
        int bufferBytes,
        Compressor compressor,
        @Nullable Transactional transactional) {
    public record Transactional(String group, TransactionChecker checker) {}

    String group() {
        return transactional == null ? Sender.PRODUCER_GROUP : transactional.group();
    }
}
