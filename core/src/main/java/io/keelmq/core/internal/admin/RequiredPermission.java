package io.keelmq.core.internal.admin;

import io.keelmq.common.internal.users.Role;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Checks that the caller may run an API operation. Every operation is registered with one. */
interface RequiredPermission {
    RequiredPermission MONITOR = parameters -> parameters.principal().requireRole(Role.MONITOR);

    void check(OperationParameters parameters);

    /** Requires an administrator. Only the named parameters are audited, because others could hold anything. */
    static RequiredPermission change(String... recorded) {
        return parameters -> {
            Map<String, String> details = new TreeMap<>(parameters.values());
            details.keySet().retainAll(Set.of(recorded));
            details.put("operation", parameters.operation());
            parameters.principal().requireAdminAndAudit(details);
        };
    }

    /** Requires the right to read the topic in the parameter {@code topic} or, without that parameter, all topics. */
    static void readTopic(OperationParameters parameters) {
        String topic = parameters.find("topic");
        if (topic == null) {
            parameters.principal().requireRole(Role.ADMIN);
        } else {
            parameters.principal().requireRead(topic);
        }
    }
}
