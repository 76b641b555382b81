package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.route.TopicQueue;
import org.jspecify.annotations.Nullable;

/**
 * Where the ordering keys with one remainder of their hash go.
 *
 * @param queue null while its broker is away
 */
record KeySlot(String broker, @Nullable TopicQueue queue) {}
