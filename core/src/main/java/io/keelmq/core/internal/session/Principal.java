package io.keelmq.core.internal.session;

import io.keelmq.common.internal.users.Role;
import io.keelmq.core.internal.error.BrokerException;
import java.util.Map;
import java.util.function.IntSupplier;

/**
 * Represents the user behind a request, and checks what that user may do. Each {@code require} method writes a refusal
 * to the audit log and throws it as a {@link BrokerException}. Thread-safe.
 */
public interface Principal {
    /** Empty on a broker without authentication. */
    String user();

    /** False on a broker without authentication, where a check that costs a read can be skipped. */
    boolean isRestricted();

    boolean mayPublish(String topic);

    void requirePublish(String topic);

    void requireRead(String topic);

    /** Like {@link #requireRead}, for a message that was found by its offset id. The refusal does not name the topic. */
    void requireReadOfFoundMessage(String topic);

    /** Allows the user to learn that the topic exists, and how long its queues are. */
    void requireDescribeTopic(String topic);

    /** Allows the user to be a member of the consumer group, and to move its offsets. */
    void requireGroup(String group);

    /** Allows the user to see the group's members and progress. */
    void requireDescribeGroup(String group);

    void requireRole(Role role);

    /** Requires an administrator, and writes the change to the audit log with these details. */
    void requireAdminAndAudit(Map<String, String> details);

    /** Counts messages against the user's send rate. The supplier is asked only if the user has a limit. */
    void requireSendRate(IntSupplier messages);
}
