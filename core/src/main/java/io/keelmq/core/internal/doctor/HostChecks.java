package io.keelmq.core.internal.doctor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.keelmq.common.internal.net.OpenFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Checks for the doctor that the bound and advertised addresses fit together, and that the operating system's limits
 * suffice. It opens no connection.
 */
public record HostChecks(InetAddress bound, InetAddress advertised) {
    private static final long FEW_FILES = 4096;

    List<DoctorFinding> examine() throws IOException {
        List<DoctorFinding> findings = new ArrayList<>();
        String address = advertised.getHostAddress();
        String restart = " in broker.conf, then: bin/stop-broker.sh && bin/start-broker.sh -d";
        if (!bound.isAnyLocalAddress() && !bound.equals(advertised)) {
            findings.add(new DoctorFinding(
                    "address-mismatch",
                    bound.isLoopbackAddress(),
                    "Clients are sent to " + address + ", but the broker listens on " + bound.getHostAddress()
                            + " only. They find the name service, and then no broker.",
                    "Unless a port is forwarded, set bindAddress=0.0.0.0 or brokerIP1=" + bound.getHostAddress()
                            + restart));
        } else if (bound.isAnyLocalAddress()
                && (advertised.isLoopbackAddress() || NetworkInterface.getByInetAddress(advertised) == null)) {
            findings.add(new DoctorFinding(
                    "address-mismatch",
                    false,
                    "The broker listens on all interfaces, but clients are sent to " + address
                            + (advertised.isLoopbackAddress()
                                    ? ", which leads each to its own machine."
                                    : ", which this machine does not have."),
                    "Unless a port is forwarded, set brokerIP1 to the address that clients reach" + restart));
        }
        if (Files.isDirectory(Path.of("/proc/self/fd"))) {
            checkLimits(findings);
        }
        return findings;
    }

    private static void checkLimits(List<DoctorFinding> findings) throws IOException {

        try (Stream<Path> files = Files.list(Path.of("/proc/self/fd"));
                Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"), ISO_8859_1)) {
            long open = files.count();
            long maxOpen = OpenFiles.limit();
            if (maxOpen < FEW_FILES || open > maxOpen / 5 * 4) {
                findings.add(new DoctorFinding(
                        "os-limit-low",
                        open > maxOpen / 5 * 4,
                        "The process may open " + maxOpen + " files and has " + open
                                + " open. Each connection takes one.",
                        "Set LimitNOFILE in the systemd unit, or before the start: ulimit -n "
                                + Math.max(65_536, 2 * maxOpen)));
            }
            Path setting = Path.of("/proc/sys/vm/max_map_count");
            long maxMapped = Files.isReadable(setting)
                    ? Long.parseLong(Files.readAllLines(setting).get(0).strip())
                    : Long.MAX_VALUE;
            long mapped = mappings.count();
            if (mapped > maxMapped / 5 * 4) {
                findings.add(new DoctorFinding(
                        "os-limit-low",
                        true,
                        "The process may have " + maxMapped + " mappings and has " + mapped + ".",
                        "sysctl -w vm.max_map_count=" + 4 * maxMapped));
            }
        }
    }
}
