package io.keelmq.client.internal.pull;

import io.keelmq.client.internal.message.StoredMessage;
import java.util.List;

/**
 * Holds the result of one pull. If all messages were filtered out, {@code nextOffset} advances although there are none.
 *
 * @param moved the requested offset is out of range or was reset, and {@code nextOffset} is the broker's correction
 * @param reset an operator has reset the offset
 * @param withheld the queue has more messages, but they wait for a member with a different subscription
 */
public record PullResult(
        List<StoredMessage> messages, long nextOffset, boolean moved, boolean reset, boolean withheld) {}
