package io.keelmq.common.internal.users;

import java.util.Locale;

/** Gives a user rights beyond those of its topic and group patterns. Each role includes the ones before it. */
public enum Role {
    CLIENT,
    /** Sees figures, settings and all names, but no message. */
    MONITOR,
    /** May do everything. */
    ADMIN;

    public boolean includes(Role other) {
        return compareTo(other) >= 0;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
