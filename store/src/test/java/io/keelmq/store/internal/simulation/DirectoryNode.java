package io.keelmq.store.internal.simulation;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A directory as processes see it and as the disk has it, with the changes that lie in between. */
final class DirectoryNode implements Node {
    /** A creation, a deletion or, with both names, a rename. Each reaches the disk whole or not at all. */
    private record Change(String removed, String added, Node node) {
        void applyTo(Map<String, Node> names) {
            if (removed != null) {
                names.remove(removed);
            }
            if (added != null) {
                names.put(added, node);
            }
        }
    }

    private final Map<String, Node> live = new HashMap<>();
    private final Map<String, Node> durable = new HashMap<>();
    private final List<Change> unflushed = new ArrayList<>();

    /** Null if there is none. */
    Node get(String name) {
        return live.get(name);
    }

    List<String> names() {
        List<String> names = new ArrayList<>(live.keySet());
        Collections.sort(names);
        return names;
    }

    void add(String name, Node node) {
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

    /** Removes a name for good, and forces no other. */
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
    public void losePower(Dice dice) {
        int survival = dice.survivalPercent();
        unflushed.removeIf(change -> !dice.percent(survival));
        flush();
        live.clear();
        live.putAll(durable);
        names().forEach(name -> live.get(name).losePower(dice));
    }
}
