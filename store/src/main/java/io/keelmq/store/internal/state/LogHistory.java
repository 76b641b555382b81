package io.keelmq.store.internal.state;

import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * Remembers where in the CommitLog the clock jumped back, and how many bytes are the broker's own copies of messages.
 * The dispatcher updates it, and any thread may read it.
 */
public final class LogHistory {
    private final NavigableSet<Long> clockJumps = new ConcurrentSkipListSet<>();
    private final NavigableMap<Long, Long> copiedBytes = new ConcurrentSkipListMap<>();

    LogHistory() {}

    void apply(StateChange change) {
        if (change instanceof StateChange.ClockJump jump) {
            clockJumps.add(jump.position());
        } else if (change instanceof StateChange.Copied copied) {
            copiedBytes.put(copied.position(), copied.bytes());
        } else if (change instanceof StateChange.ExpireLog expire) {
            clockJumps.headSet(expire.position(), true).clear();
            copiedBytes.headMap(expire.position(), true).clear();
        }
    }

    void addSnapshotTo(List<StateChange> changes) {
        clockJumps.forEach(position -> changes.add(new StateChange.ClockJump(position)));
        copiedBytes.forEach((position, bytes) -> changes.add(new StateChange.Copied(position, bytes)));
    }

    /** Returns the positions, ascending. Between two of them, store times never decrease. */
    public List<Long> clockJumps() {
        return List.copyOf(clockJumps);
    }

    /** How much of the log from this position on consists of {@link StateChange.Copied} bytes. */
    public long copiedBytesAfter(long position) {
        return copiedBytes.tailMap(position, false).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }
}
