package io.keelmq.tools.internal.benchmark;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Holds a benchmark workload's final settings, after the command-line options are applied.
 *
 * @param queues the queue count for a topic that the benchmark creates
 * @param topic null for a generated name
 * @param maxMessages how many messages may be sent, including the warm-up
 * @param boundByBytes whether that number comes from the byte limit
 * @param once for {@code pull}, whether it ends after reading everything once
 */
record WorkloadPlan(
        Workload workload,
        RequestPattern pattern,
        int queues,
        @Nullable String topic,
        boolean keepTopic,
        long maxMessages,
        boolean boundByBytes,
        boolean once,
        Duration warmUp,
        Duration duration) {}
