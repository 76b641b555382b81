package io.keelmq.core.internal.offsets;

/**
 * Describes an offset reset: the offset or time to which a consumer group moves in a topic.
 *
 * @param queueId one queue, or {@link #ALL_QUEUES}
 * @param offset the target, or {@link #BY_TIME}
 * @param epochMillis the store time of the first message to consume, or {@link #TO_THE_END}
 */
public record ResetSpec(String group, String topic, int queueId, long offset, long epochMillis) {
    public static final int ALL_QUEUES = -1;
    public static final long BY_TIME = -1;
    public static final long TO_THE_END = -1;
}
