package io.keelmq.core.internal.config;

import io.keelmq.store.internal.config.StoreConfig;
import java.time.Duration;

/**
 * Holds the settings that the core needs at its start.
 *
 * @param defaultTopicQueues the most queues that a topic gets when a send creates it
 * @param brokerPermission 4 for reading, plus 2 for writing
 * @param syncFlushTimeout how long a send waits for its flush before the client is told that it is late
 */
public record CoreConfig(
        String clusterName,
        String brokerName,
        StoreConfig store,
        boolean autoCreateTopics,
        boolean autoCreateGroups,
        int defaultTopicQueues,
        int maxMessageBytes,
        int brokerPermission,
        DeliverySwitches delivery,
        Duration syncFlushTimeout,
        ResourceLimits limits) {}
