package io.keelmq.core.internal.offsets;

import io.keelmq.core.internal.session.Principal;
import io.keelmq.store.internal.read.MessageReader;
import java.util.concurrent.CompletableFuture;

/** Tells where a queue starts and ends, and which offset it had at a given time. An unknown queue counts as empty. */
public final class QueueOffsetService {
    private final MessageReader reader;

    public QueueOffsetService(MessageReader reader) {
        this.reader = reader;
    }

    public long minOffset(Principal principal, String topic, int queueId) {
        principal.requireDescribeTopic(topic);
        return reader.minOffset(topic, queueId);
    }

    /** Completes with the next offset to be written, once every acknowledged message counts. */
    public CompletableFuture<Long> maxOffset(Principal principal, String topic, int queueId) {
        principal.requireDescribeTopic(topic);
        return reader.dispatchedMaxOffset(topic, queueId);
    }

    /** Finds the first message stored at or after the time or, with {@code upper}, the last one at or before it. */
    public CompletableFuture<Long> offsetAt(
            Principal principal, String topic, int queueId, long epochMillis, boolean upper) {
        principal.requireDescribeTopic(topic);
        return reader.offsetAt(topic, queueId, epochMillis, upper);
    }

    public CompletableFuture<Long> earliestStoreTime(Principal principal, String topic, int queueId) {
        principal.requireDescribeTopic(topic);
        return reader.earliestStoreTime(topic, queueId);
    }
}
