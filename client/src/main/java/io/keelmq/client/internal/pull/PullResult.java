package io.keelmq.client.internal.pull;

import io.keelmq.client.internal.message.StoredMessage;
import java.util.List;

/**
 * The outcome of a pull. There may be no messages and yet a later {@code nextOffset}, if all were filtered out.
 *
 * @param moved the offset asked for is outside the queue, or was reset; {@code nextOffset} is the broker's correction
 * @param reset an operator has moved it
 * @param withheld there are further messages, which wait for a member that subscribes differently
 */
public record PullResult(
        List<StoredMessage> messages, long nextOffset, boolean moved, boolean reset, boolean withheld) {}
