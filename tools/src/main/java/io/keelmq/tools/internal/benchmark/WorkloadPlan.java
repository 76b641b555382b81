package io.keelmq.tools.internal.benchmark;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A workload with all its settings decided.
 *
 * @param queues for a topic that the benchmark creates
 * @param topic null for one with a name of the benchmark's own
 * @param maxMessages how many may be sent, the warm-up included
 * @param boundByBytes whether that number comes from the limit on bytes
 * @param once for {@code pull}: whether it ends when it has read everything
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
