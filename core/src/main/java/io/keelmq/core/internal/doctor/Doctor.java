package io.keelmq.core.internal.doctor;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs all health checks for {@code admin.sh doctor} and the console, and collects their findings. It blocks. */
public record Doctor(
        StoreChecks store, GroupChecks groups, HostChecks host, SecurityChecks security, ClusterChecks cluster) {
    private static final int MAX_OF_A_KIND = 20;

    /** Returns the critical findings first. */
    public List<DoctorFinding> examine() throws IOException {
        List<DoctorFinding> all = new ArrayList<>(
                cluster.isFollower()
                        ? List.of()
                        : groups.examine()); // groups come first, because their reads may discover damage that the
        // store checks then report
        all.addAll(store.examine());
        all.addAll(host.examine());
        all.addAll(security.examine());
        all.addAll(cluster.examine());
        all.sort(Comparator.comparing(finding -> !finding.critical()));
        Map<String, Integer> counts = new LinkedHashMap<>();
        all.removeIf(finding -> counts.merge(finding.kind(), 1, Integer::sum) > MAX_OF_A_KIND);
        counts.forEach((kind, count) -> {
            if (count > MAX_OF_A_KIND) {
                all.add(new DoctorFinding(
                        kind,
                        false,
                        (count - MAX_OF_A_KIND) + " more of this kind are not shown.",
                        "bin/admin.sh group list"));
            }
        });
        return all;
    }
}
