package io.keelmq.broker.internal.api;

import io.keelmq.common.internal.users.Role;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** What an operation needs of its user. */
interface Need {
    Need MONITOR = parameters -> parameters.caller().requireRole(Role.MONITOR);

    void check(Parameters parameters);

    /** For an administrator. These parameters go on record; others could hold anything. */
    static Need change(String... recorded) {
        return parameters -> {
            Map<String, String> details = new TreeMap<>(parameters.values());
            details.keySet().retainAll(Set.of(recorded));
            details.put("operation", parameters.operation());
            parameters.caller().requireChange(details);
        };
    }

    /** To read the topic that the parameter {@code topic} names; without that, to read all. */
    static void readTopic(Parameters parameters) {
        String topic = parameters.find("topic");
        if (topic == null) {
            parameters.caller().requireRole(Role.ADMIN);
        } else {
            parameters.caller().requireRead(topic);
        }
    }
}
