package io.keelmq.broker.internal.network;

import io.keelmq.common.internal.users.Role;
import java.util.Map;
import java.util.function.IntSupplier;

/**
 * Who is behind a request. Each {@code require} method records a refusal and throws it as a {@link ProtocolException}. Any
 * thread.
 */
public interface Caller {
    /** Everybody, on a broker without authentication. */
    Caller ANYONE = new Anyone();

    String user();

    boolean mayPublish(String topic);

    void requirePublish(String topic);

    void requireRead(String topic);

    /** As {@link #requireRead} for the topic of a message that was found by its position; the refusal does not name it. */
    void requireFound(String topic);

    /** To know that the topic exists, and how long its queues are. */
    void requireSight(String topic);

    void requireGroup(String group);

    /** To see the group's members and progress. */
    void requireSightOfGroup(String group);

    void requireRole(Role role);

    /** Needs an administrator, and goes on record with these details. */
    void requireChange(Map<String, String> details);

    /** Counts so many messages against the user's rate; they are counted only if it has one. */
    void requireRate(IntSupplier messages);
}
