package io.keelmq.client.internal.produce;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Collects the ordering keys of asynchronous sends that have just failed permanently, so that later sends with those
 * keys fail too. They were submitted before the application could know, and would overtake the failed message if it is
 * resent. Network thread only.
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

    /** Never blocks a one-way message, because nobody would learn of its failure. */
    boolean blocks(PendingSend message) {
        PendingSend failed = firstFailures.get(message.orderingKey);
        return failed != null
                && failed.topic.equals(message.topic)
                && failed.sequence < message.sequence
                && message.mode != PendingSend.Mode.ONE_WAY;
    }

    /** Fails a message for which {@link #blocks} is true. */
    PendingSend fail(PendingSend message) {
        SendFailure cause =
                Objects.requireNonNull(Objects.requireNonNull(firstFailures.get(message.orderingKey)).failure);
        return message.fail(
                "an earlier message with its ordering key has failed: " + cause.messageId(),
                cause.isTemporary(),
                cause);
    }
}
