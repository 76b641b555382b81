package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.route.TopicQueue;
import org.jspecify.annotations.Nullable;

/**
 * Maps one hash value of the ordering keys to a queue.
 *
 * @param queue null while its broker is down
 */
record KeySlot(String broker, @Nullable TopicQueue queue) {}
