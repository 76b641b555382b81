package io.keelmq.client.internal.pull;

import java.util.List;

/**
 * The outcome of a pull. There may be no messages and yet a later {@code nextOffset}, if all were filtered out.
 *
 * @param moved the offset asked for is outside the queue, or was reset; {@code nextOffset} is the broker's correction
 */
public record Pulled(List<ReceivedMessage> messages, long nextOffset, boolean moved) {}
