package io.keelmq.client;

import java.util.List;

/**
 * Holds the result of one {@link QueueClient#fetch}.
 *
 * @param messages the messages in offset order; empty at the end of the queue, or if all were filtered out
 * @param nextOffset the offset for the next fetch, which may advance even if there are no messages
 * @param offsetMoved whether the requested offset had expired, was purged, was past the end or was reset by an operator;
 *     {@code nextOffset} is then the broker's correction
 */
public record FetchResult(List<ReceivedMessage> messages, long nextOffset, boolean offsetMoved) {}
