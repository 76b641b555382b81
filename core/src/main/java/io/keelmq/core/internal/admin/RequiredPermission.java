package io.keelmq.core.internal.admin;

import io.keelmq.common.internal.users.Role;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** What an operation needs of its user. */
interface RequiredPermission {
    RequiredPermission MONITOR = parameters -> parameters.principal().requireRole(Role.MONITOR);

    void check(OperationParameters parameters);

    /** For an administrator. These parameters go on record; others could hold anything. */
    static RequiredPermission change(String... recorded) {
        return parameters -> {
            Map<String, String> details = new TreeMap<>(parameters.values());
            details.keySet().retainAll(Set.of(recorded));
            details.put("operation", parameters.operation());
            parameters.principal().requireAdminAndAudit(details);
        };
    }

    /** To read the topic that the parameter {@code topic} names; without that, to read all. */
    static void readTopic(OperationParameters parameters) {
        String topic = parameters.find("topic");
        if (topic == null) {
            parameters.principal().requireRole(Role.ADMIN);
        } else {
            parameters.principal().requireRead(topic);
        }
    }
}
