package io.keelmq.common.internal.users;

import java.util.Locale;

/** What a user may do beside what its patterns allow. Each includes those before it. */
public enum Role {
    CLIENT,
    /** Sees figures, settings and the names of all things, but no message. */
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
