package io.keelmq.core.internal.doctor;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs all checks. It blocks. */
public record Doctor(
        StoreChecks store, GroupChecks groups, HostChecks host, SecurityChecks security, ClusterChecks cluster) {
    private static final int MAX_OF_A_KIND = 20;

    /** The critical ones first. */
    public List<Finding> examine() throws IOException {
        List<Finding> all = new ArrayList<>(
                cluster.isFollower() ? List.of() : groups.examine()); // first: its reads may meet damage
        all.addAll(store.examine());
        all.addAll(host.examine());
        all.addAll(security.examine());
        all.addAll(cluster.examine());
        all.sort(Comparator.comparing(finding -> !finding.critical()));
        Map<String, Integer> counts = new LinkedHashMap<>();
        all.removeIf(finding -> counts.merge(finding.kind(), 1, Integer::sum) > MAX_OF_A_KIND);
        counts.forEach((kind, count) -> {
            if (count > MAX_OF_A_KIND) {
                all.add(new Finding(
                        kind,
                        false,
                        (count - MAX_OF_A_KIND) + " more of this kind are not shown.",
                        "bin/admin.sh group list"));
            }
        });
        return all;
    }
}
