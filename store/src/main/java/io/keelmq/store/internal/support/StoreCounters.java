package io.keelmq.store.internal.support;

import io.keelmq.commitlog.internal.LogFiles;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts damage, repairs, dead letters and messages that expired unread, since the store was opened. Thread-safe. */
public final class StoreCounters {
    private static final Logger LOG = LoggerFactory.getLogger(StoreCounters.class);
    private static final int REMEMBERED_POSITIONS = 10_000;

    private final LogFiles files;
    private final Set<Long> damagedRanges = new LinkedHashSet<>();
    private final Map<String, Long> expiredUnread = new ConcurrentHashMap<>();
    private final Map<String, Long> deadLetters = new ConcurrentHashMap<>();
    private final AtomicLong damaged = new AtomicLong();
    private final AtomicLong repaired = new AtomicLong();
    private final AtomicLong repairedQueues = new AtomicLong();
    private final AtomicLong repairedIndexFiles = new AtomicLong();

    public StoreCounters(LogFiles files) {
        this.files = files;
    }

    /** Logs and counts damage in the log, once however many readers find it. */
    public synchronized void damageAt(long position, String what) {
        if (damagedRanges.add(position)) {
            long count = damaged.incrementAndGet();
            LOG.warn(
                    "Damage in {}: {}. It is skipped, and is number {} in this run; bin/store.sh verify lists all damage, and repair fixes the file.",
                    files.describe(position),
                    what,
                    count);
            if (damagedRanges.size() > REMEMBERED_POSITIONS) {
                damagedRanges.remove(damagedRanges.iterator().next());
            }
        }
    }

    public void addRepairedFromPeer() {
        repaired.incrementAndGet();
    }

    /** Returns the number of damaged ranges that were replaced with another node's bytes. */
    public long repairedFromPeers() {
        return repaired.get();
    }

    public void damagedRange(long from, long to) {
        damageAt(from, (to - from) + " bytes hold no valid record");
    }

    public long repairs() {
        return repairedQueues() + repairedIndexFiles();
    }

    public void addRepairs(int queues, int indexFiles) {
        repairedQueues.addAndGet(queues);
        repairedIndexFiles.addAndGet(indexFiles);
    }

    /** Returns the group's total. */
    public long addExpiredUnread(String group, long messages) {
        return expiredUnread.merge(group, messages, Long::sum);
    }

    /** Counts a dead letter, and returns the group's total for this reason. */
    public long addDeadLetter(String group, String reason) {
        return deadLetters.merge(group + " " + reason, 1L, Long::sum);
    }

    /** Returns the number of damaged records, or ranges of them, that were found. */
    public long damagedRanges() {
        return damaged.get();
    }

    public long repairedQueues() {
        return repairedQueues.get();
    }

    public long repairedIndexFiles() {
        return repairedIndexFiles.get();
    }

    /** Returns, by group, how many messages expired before it had consumed them. */
    public Map<String, Long> expiredUnread() {
        return Map.copyOf(expiredUnread);
    }
}
