package io.keelmq.e2e;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Records what a replica set's clients saw and what was stored in the end, and lists the violated guarantees.
 * Thread-safe.
 */
final class HistoryChecker {
    /** The label of a keyed message is its key, a dash and its number. */
    record Located(String label, int queue, long offset) {
        String key() {
            return label.substring(0, label.indexOf('-'));
        }

        List<Long> place() {
            return List.of((long) queue, offset);
        }
    }

    enum Deliveries {
        ONCE,
        AT_MOST_ONCE,
        NEVER
    }

    /** The acknowledged messages; those of one key are in send order. */
    final Queue<Located> acknowledged = new ConcurrentLinkedQueue<>();

    /** The messages that the SDK's ordered consumer received. */
    final Queue<Located> consumed = new ConcurrentLinkedQueue<>();

    /** The messages that RocketMQ's ordered consumer received. */
    final Queue<Located> consumedByRocketMq = new ConcurrentLinkedQueue<>();

    final List<Located> stored = new ArrayList<>();

    /** How often each timer and transaction must be delivered. */
    final Map<String, Deliveries> expectedDeliveries = new ConcurrentHashMap<>();

    final LeaseChecker leases = new LeaseChecker();
    final List<String> released = new ArrayList<>();
    final Map<String, String> logDigests = new TreeMap<>();

    List<String> violations() {
        List<String> found = new ArrayList<>();
        for (Queue<Located> received : List.of(consumed, consumedByRocketMq)) {
            checkOffsets(received, found);
            checkConsumeOrder(received, found);
        }
        checkOrder(found);
        checkDeliveries(found);
        found.addAll(leases.violations());
        if (Set.copyOf(logDigests.values()).size() != 1) {
            found.add("the CommitLogs differ: " + logDigests);
        }
        return found.stream().distinct().toList();
    }

    private void checkOffsets(Queue<Located> received, List<String> found) {
        Set<Located> there = Set.copyOf(stored);
        Set<Located> seen = Set.copyOf(received);
        Stream.concat(acknowledged.stream(), received.stream())
                .filter(message -> !there.contains(message))
                .forEach(message -> found.add("lost: " + message));
        acknowledged.stream()
                .filter(message -> !seen.contains(message))
                .forEach(message -> found.add("never consumed: " + message));
        Map<List<Long>, String> labels = new HashMap<>();
        Stream.of(acknowledged, received, stored).flatMap(Collection::stream).forEach(message -> {
            String first = labels.computeIfAbsent(message.place(), place -> message.label());
            if (!first.equals(message.label())) {
                found.add("two messages at one offset: " + first + " and " + message);
            }
        });
    }

    private void checkOrder(List<String> found) {
        Map<String, Located> lastOfKey = new HashMap<>();
        for (Located message : acknowledged) {
            Located before = lastOfKey.put(message.key(), message);
            if (before != null && (before.queue() != message.queue() || before.offset() >= message.offset())) {
                found.add("reordered: " + message + " was sent after " + before);
            }
        }
    }

    private static void checkConsumeOrder(Queue<Located> received, List<String> found) {
        Map<Integer, Long> nextOfQueue = new HashMap<>();
        for (Located message : received) {
            if (message.offset() > nextOfQueue.getOrDefault(message.queue(), 0L)) {
                found.add("consumed out of turn: " + message);
            }
            nextOfQueue.merge(message.queue(), message.offset() + 1, Math::max);
        }
    }

    private void checkDeliveries(List<String> found) {
        Map<String, Long> counts =
                released.stream().collect(Collectors.groupingBy(label -> label, Collectors.counting()));
        expectedDeliveries.forEach((label, deliveries) -> {
            long count = counts.getOrDefault(label, 0L);
            if (count > (deliveries == Deliveries.NEVER ? 0 : 1) || (deliveries == Deliveries.ONCE && count == 0)) {
                found.add(label + " was delivered " + count + " times, and was due " + deliveries);
            }
        });
    }
}
