package io.keelmq.core.internal.doctor;

import java.time.Duration;

/**
 * Describes one problem that the doctor has found, and how to fix it.
 *
 * @param kind a fixed name, for scripts
 * @param critical whether messages are being refused, lost or not delivered now
 * @param fix what to do, with a command where there is one
 */
public record DoctorFinding(String kind, boolean critical, String cause, String fix) {
    /** {@code 45 s}, {@code 12 min}, {@code 5 h}, {@code 3 days} */
    static String show(Duration time) {
        long seconds = time.toSeconds();
        return seconds < 120
                ? seconds + " s"
                : seconds < 7200
                        ? time.toMinutes() + " min"
                        : time.toHours() < 72 ? time.toHours() + " h" : time.toDays() + " days";
    }

    /** A name may have a bar in it, which a shell would take for a pipe. */
    static String quote(String name) {
        return name.contains("|") ? "'" + name + "'" : name;
    }
}
