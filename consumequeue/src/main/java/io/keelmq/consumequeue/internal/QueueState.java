package io.keelmq.consumequeue.internal;

/**
 * Holds the state of one ConsumeQueue, as a checkpoint saves it.
 *
 * @param startPosition the CommitLog offset at which the queue was created, which distinguishes it from a deleted queue
 *     of the same name
 * @param openSum the checksum of the unfinished block, which {@code next} is in
 * @param lastPosition the newest message's CommitLog offset; this and {@code lastBytes} are 0 if there never was one
 */
public record QueueState(
        String topic,
        int queueId,
        long startPosition,
        long minOffset,
        long next,
        long openSum,
        long lastPosition,
        int lastBytes) {
    public static QueueState empty(String topic, int queueId, long startPosition) {
        return new QueueState(topic, queueId, startPosition, 0, 0, 0, 0, 0);
    }
}
