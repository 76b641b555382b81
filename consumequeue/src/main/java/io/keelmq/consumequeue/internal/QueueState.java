package io.keelmq.consumequeue.internal;

/**
 * What a checkpoint says of a queue.
 *
 * @param startPosition the log position at which the queue began; it tells it from an earlier one of the same name
 * @param openSum the checksum of the entries in the block that {@code next} lies in
 * @param lastPosition of the newest message; 0, with {@code lastBytes} 0, if there never was one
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
