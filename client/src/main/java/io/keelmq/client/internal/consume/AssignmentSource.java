package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.route.QueueKey;
import java.io.IOException;
import java.util.Map;

/**
 * Decides which queues a consumer reads: by group rebalancing or by manual assignment. Calls block and are never
 * concurrent.
 */
public interface AssignmentSource {
    Map<QueueKey, AssignedQueue> computeAssignment() throws IOException;

    /** Returns false if the assignment should be computed again soon. */
    boolean isStable();

    void leave();
}
