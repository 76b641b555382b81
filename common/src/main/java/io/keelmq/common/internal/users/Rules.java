package io.keelmq.common.internal.users;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What a user may do.
 *
 * @param groups the consumer groups that it may be a member of
 * @param sendRate messages a second; 0 leaves it to the broker's setting
 */
public record Rules(Role role, NamePatterns publish, NamePatterns subscribe, NamePatterns groups, int sendRate) {
    public static final Rules NONE = new Rules(Role.CLIENT, NamePatterns.NONE, NamePatterns.NONE, NamePatterns.NONE, 0);

    /** Whether these plainly allow all that the others do. */
    public boolean cover(Rules other) {
        return role == Role.ADMIN
                || (role.includes(other.role)
                        && publish.covers(other.publish)
                        && subscribe.covers(other.subscribe)
                        && groups.covers(other.groups));
    }

    /** By their keys in the users file, without those that are unset. */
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
