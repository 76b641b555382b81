package io.keelmq.e2e;

import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Collects how long clients waited for service after each fault, and formats a table of it. */
final class RecoveryTimes {
    private final Map<Fault, List<Long>> millisByFault = new EnumMap<>(Fault.class);
    private final List<Long> failoverMillis = new ArrayList<>();

    /** A failover is a recovery for which the running nodes had to replace a leader that had failed. */
    void add(Fault fault, boolean failover, Duration time) {
        millisByFault.computeIfAbsent(fault, first -> new ArrayList<>()).add(time.toMillis());
        if (failover) {
            failoverMillis.add(time.toMillis());
        }
    }

    String table() {
        StringBuilder table =
                new StringBuilder("%-34s %5s %10s %10s%n".formatted("Recovery after", "times", "median", "longest"));
        millisByFault.forEach((fault, millis) -> table.append(row(fault.name(), millis)));
        return table.append(row("Any failover", failoverMillis))
                .append(row(
                        "Any fault",
                        millisByFault.values().stream().flatMap(List::stream).toList()))
                .toString();
    }

    private static String row(String name, List<Long> millis) {
        List<Long> sorted = millis.stream().sorted().toList();
        return sorted.isEmpty()
                ? ""
                : String.format(
                        Locale.ROOT,
                        "%-34s %5d %7d ms %7d ms%n",
                        name,
                        sorted.size(),
                        sorted.get(sorted.size() / 2),
                        sorted.get(sorted.size() - 1));
    }
}
