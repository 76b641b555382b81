package io.keelmq.store.internal.simulation;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Simulates a directory: the entries that processes see, the entries on disk, and the unflushed changes between them.
 */
final class DirectoryNode implements FileSystemNode {
    /** A creation, a deletion or, with both names, a rename. Each reaches the disk whole or not at all. */
    private record Change(String removed, String added, FileSystemNode node) {
        void applyTo(Map<String, FileSystemNode> names) {
            if (removed != null) {
                names.remove(removed);
            }
            if (added != null) {
                names.put(added, node);
            }
        }
    }

    private final Map<String, FileSystemNode> live = new HashMap<>();
    private final Map<String, FileSystemNode> durable = new HashMap<>();
    private final List<Change> unflushed = new ArrayList<>();

    /** Null if there is none. */
    FileSystemNode get(String name) {
        return live.get(name);
    }

    List<String> names() {
        List<String> names = new ArrayList<>(live.keySet());
        Collections.sort(names);
        return names;
    }

    void add(String name, FileSystemNode node) {
        apply(new Change(null, name, node));
    }

    void remove(String name) {
        apply(new Change(name, null, null));
    }

    void rename(String from, String to) {
        apply(new Change(from, to, live.get(from)));
    }

    private void apply(Change change) {
        change.applyTo(live);
        unflushed.add(change);
    }

    /** Durably removes a name, without flushing any other. */
    void erase(String name) {
        live.remove(name);
        durable.remove(name);
        unflushed.removeIf(change -> name.equals(change.added()));
    }

    void flush() {
        unflushed.forEach(change -> change.applyTo(durable));
        unflushed.clear();
    }

    @Override
    public void losePower(SeededRandom random) {
        int survival = random.survivalPercent();
        unflushed.removeIf(change -> !random.percent(survival));
        flush();
        live.clear();
        live.putAll(durable);
        names().forEach(name -> live.get(name).losePower(random));
    }
}
