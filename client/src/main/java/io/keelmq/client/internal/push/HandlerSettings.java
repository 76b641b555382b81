package io.keelmq.client.internal.push;

import io.keelmq.client.internal.message.StoredMessage;
import java.time.Duration;
import java.util.List;

/** Holds a push consumer's handler and the settings for its threads, ordering and retries. */
public record HandlerSettings(
        Handler handler,
        int batchMessages,
        int concurrency,
        boolean ordered,
        boolean broadcast,
        int maxRetries,
        Duration timeout) {
    /** Processes a batch of one queue. Throwing has the whole batch retried. */
    public interface Handler {
        void handle(List<StoredMessage> messages) throws Exception;
    }
}
