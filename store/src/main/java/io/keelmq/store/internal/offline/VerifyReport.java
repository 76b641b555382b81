package io.keelmq.store.internal.offline;

import io.keelmq.commitlog.internal.DamagedRange;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Collects the results of verifying a store. It counts all problems, and keeps the first ones of each remedy. */
public final class VerifyReport {
    private static final int KEPT_PER_REMEDY = 250;

    private final List<Problem> problems = new ArrayList<>();
    private final Map<Problem.Remedy, Long> counts = new EnumMap<>(Problem.Remedy.class);
    private final List<String> notes = new ArrayList<>();
    private final NavigableMap<Long, DamagedRange> damage = new TreeMap<>();
    final ExtensionUse extensions = new ExtensionUse();
    long logBytes;
    long messages;
    long queues;
    long indexEntries;

    VerifyReport() {}

    void add(Path file, long atByte, Problem.Remedy remedy, String what) {
        if (counts.merge(remedy, 1L, Long::sum) <= KEPT_PER_REMEDY) {
            problems.add(new Problem(file, atByte, what, remedy));
        }
    }

    void add(Path file, Problem.Remedy remedy, String what) {
        add(file, Problem.WHOLE_FILE, remedy, what);
    }

    void note(String text) {
        notes.add(text);
    }

    void addDamage(DamagedRange range) {
        damage.put(range.from(), range);
    }

    /** Whether this position is in damage that has been reported. */
    boolean isDamaged(long position) {
        Map.Entry<Long, DamagedRange> before = damage.floorEntry(position);
        return before != null && position < before.getValue().to();
    }

    public boolean isHealthy() {
        return counts.isEmpty();
    }

    public List<Problem> problems() {
        return List.copyOf(problems);
    }

    public long problemCount() {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    public long problemCount(Problem.Remedy remedy) {
        return counts.getOrDefault(remedy, 0L);
    }

    /** Returns remarks that are worth knowing but are not problems. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    /** Returns the damaged ranges of the log, in order. */
    public List<DamagedRange> damage() {
        return List.copyOf(damage.values());
    }

    public long logBytes() {
        return logBytes;
    }

    /** Returns the number of valid messages, including those of deleted topics. */
    public long messages() {
        return messages;
    }

    public long queues() {
        return queues;
    }

    public long indexEntries() {
        return indexEntries;
    }
}
