package io.keelmq.store.internal.read;

import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Asks for messages of one queue.
 *
 * @param maxBytes the first message comes whatever its size
 * @param tagHashFilter null for all messages
 */
public record PullQuery(
        String topic,
        int queueId,
        long queueOffset,
        int maxMessages,
        int maxBytes,
        @Nullable LongPredicate tagHashFilter) {}
