package io.keelmq.consumequeue.internal;

/**
 * What a checkpoint says of a queue.
 *
 * @param bornAt the log position at which the queue began; it tells it from an earlier one of the same name
 * @param openSum the checksum of the entries in the block that {@code next} lies in
 * @param lastPosition of the newest message; 0, with {@code lastBytes} 0, if there never was one
 */
public record QueueState(
        String topic,
        int queueId,
        long bornAt,
        long lowest,
        long next,
        long openSum,
        long lastPosition,
        int lastBytes) {
    public static QueueState empty(String topic, int queueId, long bornAt) {
        return new QueueState(topic, queueId, bornAt, 0, 0, 0, 0, 0);
    }
}
