package io.keelmq.store.internal.repair;

import io.keelmq.commitlog.internal.LogScanner;
import io.keelmq.consumequeue.internal.QueueRepair;
import io.keelmq.indexfile.internal.IndexRepair;
import io.keelmq.message.internal.RecordView;
import io.keelmq.message.internal.SysFlag;
import io.keelmq.store.internal.state.TagsCode;
import io.keelmq.store.internal.support.ProgressListener;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Scans the CommitLog once to feed all ConsumeQueue and IndexFile repairs, skipping the ranges that none of them needs.
 */
final class RepairPass {
    private record Range(long from, long to) {}

    private static final int RECORDS_PER_REPORT = 4096;

    private final Map<String, Map<Integer, QueueRepair>> queues = new HashMap<>();
    private final Deque<IndexRepair> upcomingIndexRepairs;
    private final List<IndexRepair> activeIndexRepairs = new ArrayList<>();
    private final List<Range> ranges = new ArrayList<>();

    RepairPass(List<QueueRepair> queueRepairs, List<IndexRepair> indexRepairs) {
        List<Range> needed = new ArrayList<>();
        for (QueueRepair repair : queueRepairs) {
            queues.computeIfAbsent(repair.queue().topic(), topic -> new HashMap<>())
                    .put(repair.queue().queueId(), repair);
            needed.add(new Range(repair.scanFrom(), repair.scanTo()));
        }
        indexRepairs.forEach(repair -> needed.add(new Range(repair.scanFrom(), repair.scanTo())));
        upcomingIndexRepairs = indexRepairs.stream()
                .sorted(Comparator.comparingLong(IndexRepair::scanFrom))
                .collect(Collectors.toCollection(ArrayDeque::new));
        needed.sort(Comparator.comparingLong(Range::from));
        for (Range range : needed) {
            int last = ranges.size() - 1;
            if (last >= 0 && range.from() <= ranges.get(last).to()) {
                ranges.set(
                        last,
                        new Range(
                                ranges.get(last).from(),
                                Math.max(ranges.get(last).to(), range.to())));
            } else {
                ranges.add(range);
            }
        }
    }

    /**
     * Finishes the IndexFile repairs, but leaves finishing the queues to the caller. Returns false if it was cancelled.
     */
    boolean run(Function<Long, LogScanner> scanners, long logEnd, ProgressListener progress, BooleanSupplier cancelled)
            throws IOException {
        long total =
                ranges.stream().mapToLong(range -> range.to() - range.from()).sum();
        long done = 0;
        int count = 0;
        for (Range range : ranges) {
            try (LogScanner scanner = scanners.apply(range.from())) {
                RecordView record;
                while (scanner.position() < range.to() && (record = scanner.next(logEnd)) != null) {
                    if (count++ % RECORDS_PER_REPORT == 0) {
                        progress.report(
                                "Rebuilding queues and index",
                                done + (count == 1 ? 0 : scanner.position() - range.from()),
                                total);
                        if (cancelled.getAsBoolean()) {
                            return false;
                        }
                    }
                    if (SysFlag.isQueued(record.sysFlag())) {
                        offer(record);
                    }
                }
            }
            done += range.to() - range.from();
        }
        advanceIndexTo(Long.MAX_VALUE);
        return true;
    }

    private void offer(RecordView record) throws IOException {
        Map<Integer, QueueRepair> ofTopic = queues.get(record.topic());
        QueueRepair queue = ofTopic == null ? null : ofTopic.get(record.queueId());
        if (queue != null) {
            queue.offer(record.queueOffset(), record.position(), record.size(), TagsCode.of(record));
        }
        advanceIndexTo(record.position());
        for (int i = 0; i < activeIndexRepairs.size(); i++) {
            activeIndexRepairs.get(i).offer(record);
        }
    }

    /** Finishes each IndexFile as early as possible, since its slots stay in memory until then. */
    private void advanceIndexTo(long position) throws IOException {
        while (!upcomingIndexRepairs.isEmpty()
                && upcomingIndexRepairs.getFirst().scanFrom() <= position) {
            activeIndexRepairs.add(upcomingIndexRepairs.removeFirst());
        }
        for (int i = activeIndexRepairs.size() - 1; i >= 0; i--) {
            if (activeIndexRepairs.get(i).scanTo() <= position) {
                activeIndexRepairs.remove(i).finish();
            }
        }
    }
}
