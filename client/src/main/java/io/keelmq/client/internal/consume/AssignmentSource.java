package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.route.QueueKey;
import java.io.IOException;
import java.util.Map;

/** Says which queues a consumer is to read. Calls block, and come one at a time. */
public interface AssignmentSource {
    Map<QueueKey, AssignedQueue> computeAssignment() throws IOException;

    /** False if it should be asked again soon. */
    boolean isStable();

    void leave();
}
