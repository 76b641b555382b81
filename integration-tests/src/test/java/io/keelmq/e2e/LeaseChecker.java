package io.keelmq.e2e;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Records the leases that a POP group's members were given, and lists the violated guarantees. Times are those of this
 * machine's wall clock, which the brokers use too. Thread-safe.
 */
final class LeaseChecker {
    /** Records one delivery of a message, and what its receiver did with it. */
    static final class Lease {
        private final String label;
        private final long receivedMillis;
        /** The earliest time at which the lease may end, given that the broker started it after it was asked to. */
        private volatile long holdsUntilMillis;

        private volatile boolean ackSent;
        /** When an acknowledgement succeeded while the lease surely held; 0 if none did. */
        private volatile long ackedMillis;

        private Lease(String label, long receivedMillis, long holdsUntilMillis) {
            this.label = label;
            this.receivedMillis = receivedMillis;
            this.holdsUntilMillis = holdsUntilMillis;
        }

        boolean holdsAt(long millis) {
            return millis < holdsUntilMillis;
        }

        void onExtended(long untilMillis) {
            holdsUntilMillis = untilMillis;
        }

        /** From now on the message need not come again, even if no response arrives. */
        void onAckSent() {
            ackSent = true;
        }

        /** A broker also accepts an acknowledgement that is too late to have an effect. */
        void onAckSucceeded(long millis) {
            if (holdsAt(millis)) {
                ackedMillis = millis;
            }
        }

        private boolean isAcked() {
            return ackedMillis != 0;
        }

        /** A response can be delayed, so the order of arrival does not show which lease was first. */
        private boolean mayPrecede(Lease other) {
            return !isAcked() && !holdsAt(other.receivedMillis);
        }

        @Override
        public String toString() {
            return "[received " + receivedMillis + ", held until " + holdsUntilMillis
                    + (isAcked() ? ", acknowledged " + ackedMillis : "") + "]";
        }
    }

    /** The labels of the messages whose send was acknowledged. */
    final Set<String> sent = ConcurrentHashMap.newKeySet();

    /** The labels in the topic at the end. It de-duplicates, so a label stands for one message despite retried sends. */
    final List<String> stored = new ArrayList<>();

    private final Queue<Lease> leases = new ConcurrentLinkedQueue<>();

    Lease onReceived(String label, long receivedMillis, long holdsUntilMillis) {
        Lease lease = new Lease(label, receivedMillis, holdsUntilMillis);
        leases.add(lease);
        return lease;
    }

    List<String> violations() {
        List<String> found = new ArrayList<>();
        Set<String> there = new HashSet<>();
        stored.stream().filter(label -> !there.add(label)).forEach(label -> found.add("stored twice: " + label));
        Map<String, List<Lease>> byLabel = leases.stream().collect(Collectors.groupingBy(lease -> lease.label));
        Stream.concat(sent.stream(), byLabel.keySet().stream())
                .distinct()
                .filter(label -> !there.contains(label))
                .forEach(label -> found.add("lost: " + label));
        for (String label : there) {
            List<Lease> ofMessage = byLabel.getOrDefault(label, List.of());
            if (ofMessage.stream().noneMatch(lease -> lease.ackSent)) {
                found.add("lost before it was acknowledged: " + label + " " + ofMessage);
            }
            checkExclusive(ofMessage, found);
        }
        return found;
    }

    private static void checkExclusive(List<Lease> ofMessage, List<String> found) {
        for (int i = 0; i < ofMessage.size(); i++) {
            Lease first = ofMessage.get(i);
            for (Lease second : ofMessage.subList(i + 1, ofMessage.size())) {
                if (!first.mayPrecede(second) && !second.mayPrecede(first)) {
                    String what = first.holdsAt(second.receivedMillis)
                            ? "handed out during its lease"
                            : "came back after it was acknowledged";
                    found.add(what + ": " + first.label + " " + first + " " + second);
                }
            }
        }
    }

    long redeliveries() {
        return leases.size()
                - leases.stream().map(lease -> lease.label).distinct().count();
    }

    String summary(Collection<Long> failoverMillis) {
        List<Lease> acked = leases.stream().filter(Lease::isAcked).toList();
        long acrossFailover = acked.stream()
                .filter(lease ->
                        failoverMillis.stream().anyMatch(at -> lease.receivedMillis < at && at < lease.ackedMillis))
                .count();
        return leases.size() + " leases, " + redeliveries() + " of them redeliveries; " + acked.size()
                + " acknowledged in time, " + acrossFailover + " of them across a failover";
    }
}
