package io.keelmq.client.internal.produce;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The ordering keys of asynchronous sends that have just failed for good. Later messages with such a key were handed in
 * before their sender could know, and would overtake the failed one if it is sent again. Network thread only.
 */
final class FailedOrderingKeys {
    private final Map<String, PendingSend> firstFailures = new HashMap<>(0);

    FailedOrderingKeys(List<PendingSend> completed) {
        for (PendingSend message : completed) {
            if (message.failure != null && message.orderingKey != null && message.mode == PendingSend.Mode.ASYNC) {
                firstFailures.putIfAbsent(message.orderingKey, message);
            }
        }
    }

    boolean isEmpty() {
        return firstFailures.isEmpty();
    }

    /** A one-way message still goes, as nobody would hear of its failure. */
    boolean blocks(PendingSend message) {
        PendingSend failed = firstFailures.get(message.orderingKey);
        return failed != null
                && failed.topic.equals(message.topic)
                && failed.sequence < message.sequence
                && message.mode != PendingSend.Mode.ONE_WAY;
    }

    /** For a message that it {@link #blocks}. */
    PendingSend fail(PendingSend message) {
        SendFailure cause =
                Objects.requireNonNull(Objects.requireNonNull(firstFailures.get(message.orderingKey)).failure);
        return message.fail(
                "an earlier message with its ordering key has failed: " + cause.messageId(),
                cause.isTemporary(),
                cause);
    }
}
