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

/** What the clients of a group have seen, and what was there in the end. Any thread. */
final class HistoryChecker {
    /** The label of a keyed message is its key, a dash and its number. */
    record Placed(String label, int queue, long offset) {
        String key() {
            return label.substring(0, label.indexOf('-'));
        }

        List<Long> place() {
            return List.of((long) queue, offset);
        }
    }

    enum Due {
        ONCE,
        AT_MOST_ONCE,
        NEVER
    }

    /** Those of one key in the order in which they were sent. */
    final Queue<Placed> acknowledged = new ConcurrentLinkedQueue<>();

    /** By our ordered consumer. */
    final Queue<Placed> consumed = new ConcurrentLinkedQueue<>();

    /** By RocketMQ's. */
    final Queue<Placed> consumedOfficially = new ConcurrentLinkedQueue<>();

    final List<Placed> stored = new ArrayList<>();

    /** Timers and transactions. */
    final Map<String, Due> promised = new ConcurrentHashMap<>();

    final List<String> released = new ArrayList<>();
    final Map<String, String> logDigests = new TreeMap<>();

    List<String> violations() {
        List<String> found = new ArrayList<>();
        for (Queue<Placed> byOne : List.of(consumed, consumedOfficially)) {
            checkPlaces(byOne, found);
            checkTurns(byOne, found);
        }
        checkOrder(found);
        checkPromises(found);
        if (Set.copyOf(logDigests.values()).size() != 1) {
            found.add("the CommitLogs differ: " + logDigests);
        }
        return found.stream().distinct().toList();
    }

    private void checkPlaces(Queue<Placed> byOne, List<String> found) {
        Set<Placed> there = Set.copyOf(stored);
        Set<Placed> seen = Set.copyOf(byOne);
        Stream.concat(acknowledged.stream(), byOne.stream())
                .filter(message -> !there.contains(message))
                .forEach(message -> found.add("lost: " + message));
        acknowledged.stream()
                .filter(message -> !seen.contains(message))
                .forEach(message -> found.add("never consumed: " + message));
        Map<List<Long>, String> labels = new HashMap<>();
        Stream.of(acknowledged, byOne, stored).flatMap(Collection::stream).forEach(message -> {
            String first = labels.computeIfAbsent(message.place(), place -> message.label());
            if (!first.equals(message.label())) {
                found.add("two messages at one offset: " + first + " and " + message);
            }
        });
    }

    private void checkOrder(List<String> found) {
        Map<String, Placed> lastOfKey = new HashMap<>();
        for (Placed message : acknowledged) {
            Placed before = lastOfKey.put(message.key(), message);
            if (before != null && (before.queue() != message.queue() || before.offset() >= message.offset())) {
                found.add("reordered: " + message + " was sent after " + before);
            }
        }
    }

    private static void checkTurns(Queue<Placed> byOne, List<String> found) {
        Map<Integer, Long> nextOfQueue = new HashMap<>();
        for (Placed message : byOne) {
            if (message.offset() > nextOfQueue.getOrDefault(message.queue(), 0L)) {
                found.add("consumed out of turn: " + message);
            }
            nextOfQueue.merge(message.queue(), message.offset() + 1, Math::max);
        }
    }

    private void checkPromises(List<String> found) {
        Map<String, Long> counts =
                released.stream().collect(Collectors.groupingBy(label -> label, Collectors.counting()));
        promised.forEach((label, due) -> {
            long count = counts.getOrDefault(label, 0L);
            if (count > (due == Due.NEVER ? 0 : 1) || (due == Due.ONCE && count == 0)) {
                found.add(label + " was delivered " + count + " times, and was due " + due);
            }
        });
    }
}
