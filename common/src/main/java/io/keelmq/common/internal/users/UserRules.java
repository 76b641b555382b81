package io.keelmq.common.internal.users;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Holds one user's permissions: its role, the topics and groups that it may use, and its send rate.
 *
 * @param groups the consumer groups that it may be a member of
 * @param sendRate messages a second; 0 leaves it to the broker's setting
 */
public record UserRules(Role role, NamePatterns publish, NamePatterns subscribe, NamePatterns groups, int sendRate) {
    public static final UserRules NONE =
            new UserRules(Role.CLIENT, NamePatterns.NONE, NamePatterns.NONE, NamePatterns.NONE, 0);

    /** Whether these rules certainly allow everything that the other rules do. */
    public boolean cover(UserRules other) {
        return role == Role.ADMIN
                || (role.includes(other.role)
                        && publish.covers(other.publish)
                        && subscribe.covers(other.subscribe)
                        && groups.covers(other.groups));
    }

    /** The rules that are set, by their keys in the users file. */
    public Map<String, String> shown() {
        Map<String, String> shown = new LinkedHashMap<>();
        shown.put("role", role.toString());
        shown.put("publish", publish.toString());
        shown.put("subscribe", subscribe.toString());
        shown.put("groups", groups.toString());
        shown.put("sendRate", sendRate == 0 ? "" : Integer.toString(sendRate));
        shown.values().removeIf(String::isEmpty);
        return shown;
    }
}
