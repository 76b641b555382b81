package io.keelmq.core.internal.doctor;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.core.internal.security.SecurityFiles;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Checks for the doctor the users file, the audit log and the certificate, and that an open port needs a user. {@code
 * exposed} says that a port is bound beyond the loopback.
 */
public record SecurityChecks(
        SecurityFiles files,
        boolean hasUsers,
        boolean exposed,
        Supplier<Optional<Instant>> certificateExpiry,
        Time time) {
    private static final Duration NOTICE = Duration.ofDays(14);

    List<DoctorFinding> examine() {
        List<DoctorFinding> findings = new ArrayList<>();
        if (exposed && !hasUsers) {
            findings.add(new DoctorFinding(
                    "open-access",
                    false,
                    "Whoever can reach the ports can send, consume and change everything.",
                    "bin/admin.sh user add NAME --role admin, and set aclEnable=true; see docs/security.md"));
        }
        files.problems()
                .forEach(problem -> findings.add(new DoctorFinding(
                        "security-file", false, problem + ".", "Fix the file; the broker notices by itself.")));
        certificateExpiry.get().ifPresent(end -> {
            Duration left = Duration.between(Instant.ofEpochMilli(time.epochMillis()), end);
            if (left.compareTo(NOTICE) < 0) {
                findings.add(
                        new DoctorFinding(
                                "certificate-expiring",
                                left.isNegative(),
                                left.isNegative()
                                        ? "The certificate expired at " + end + "."
                                        : "The certificate expires in " + DoctorFinding.show(left) + ".",
                                "Replace the files of tls.server.certPath and tls.server.keyPath; the broker notices by itself."));
            }
        });
        return findings;
    }
}
