package io.keelmq.client;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes queues that the caller chooses, at offsets that the caller manages. It is meant for backup, migration and
 * inspection tools: it joins no consumer group, and neither batches nor retries. Get it from {@link Admin#queueClient}.
 * Thread-safe.
 *
 * <p>Blocking methods throw {@link KeelException}. Futures complete one at a time on a thread of the client, so code that
 * depends on one must not wait for another. Maps keep the order of the given queues.
 */
public interface QueueClient {
    /** Returns the topic's brokers and queues; empty if the topic does not exist. */
    Optional<RouteInfo> route(String topic);

    /**
     * Returns the topic's readable queues, and any other queue that still holds messages, such as after the queue count was
     * reduced.
     */
    List<QueueId> storedQueues(String topic);

    /** Returns the queues that accept sends, or would if the first send created the topic. There is at least one. */
    List<QueueId> writableQueues(String topic);

    /** Returns the offset of this position in each queue. For the latest, that is the offset of the next message to be stored. */
    Map<QueueId, Long> offsetsAt(Collection<QueueId> queues, StartPosition position);

    /** Returns, for each queue, the offset after the last message that was stored at or before this time. */
    Map<QueueId, Long> offsetsAfter(Collection<QueueId> queues, Instant time);

    /** Returns the group's committed offsets. Queues in which it has never committed are left out. */
    Map<QueueId, Long> committedOffsets(String group, Collection<QueueId> queues);

    /** Commits offsets for a group that has no running members. To move a running group, use {@link Admin#resetOffset}. */
    void commitOffsets(String group, Map<QueueId, Long> offsets);

    /**
     * Fetches up to {@code maxMessages} from an offset, and commits nothing. The future fails with {@link KeelException}.
     *
     * @param group the consumer group whose permissions and offset resets apply; null for none
     * @param tags {@code *} for every message, or tags joined by {@code ||}
     * @param maxWait how long the broker may wait for a message at the end of the queue
     */
    CompletableFuture<FetchResult> fetch(
            @Nullable String group, QueueId queue, long offset, int maxMessages, String tags, Duration maxWait);

    /**
     * Sends one message, once. The future fails with {@link SendException}. If the queue came from this client, KeelMQ
     * stores one thread's sends in the order of the calls. RocketMQ may reorder sends that are in flight together.
     */
    CompletableFuture<SendResult> send(QueueId queue, RawMessage message);
}
