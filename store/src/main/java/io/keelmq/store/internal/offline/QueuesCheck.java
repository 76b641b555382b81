package io.keelmq.store.internal.offline;

import io.keelmq.commitlog.internal.WriterRanges;
import io.keelmq.commitlog.internal.disk.EntryFile;
import io.keelmq.commitlog.internal.disk.OffsetFileName;
import io.keelmq.consumequeue.internal.ConsumeQueue;
import io.keelmq.consumequeue.internal.DamagedQueueException;
import io.keelmq.consumequeue.internal.QueueState;
import io.keelmq.message.internal.RecordLayout;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.checkpoint.Checkpoint;
import io.keelmq.store.internal.state.QueueKey;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.support.ProgressListener;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Verifies all ConsumeQueues of a store against the CommitLog and their checksums, taking deleted topics into account.
 */
final class QueuesCheck {
    private static final int BUFFERED_ENTRIES = 1 << 20;
    private static final int MIN_BUFFER_ENTRIES = 8;
    private static final int MAX_BUFFER_ENTRIES = 2048;

    private final StoreFiles files;
    private final ExpectedState expected;
    private final WriterRanges writerRanges;
    private final VerifyReport report;
    private final List<QueueKey> onDisk;
    private final Map<String, Map<Integer, QueueCheck>> topics = new HashMap<>();
    /** The last position at which a queue of the topic started again from 0. */
    private final Map<String, Long> restartedAt = new HashMap<>();
    /** The topics deleted after the checkpoint, whose files the checkpoint no longer describes. */
    private final Set<String> deletedInTail = new HashSet<>();

    private long followed;
    private long unplaced;
    private long firstUnplaced;

    QueuesCheck(StoreFiles files, ExpectedState expected, WriterRanges writerRanges, VerifyReport report)
            throws IOException {
        this.files = files;
        this.expected = expected;
        this.writerRanges = writerRanges;
        this.report = report;
        onDisk = files.queues();
    }

    void apply(RecordView message) throws IOException {
        long position = message.position();
        QueueCheck queue = find(message.topic(), message.queueId());
        if (queue != null && message.queueOffset() == 0 && queue.next() > 0) { // RocketMQ deleted the topic
            restartedAt.put(message.topic(), position);
            queue = null;
        }
        long skipped = message.queueOffset() - (queue == null ? 0 : queue.next());
        long room = position - (queue == null ? 0 : queue.lastPosition());
        if (skipped < 0 || (skipped > room / RecordLayout.MIN_BYTES && writerRanges.isWrittenByRocketMq(position))) {
            firstUnplaced = unplaced++ == 0 ? position : firstUnplaced;
        } else {
            (queue != null ? queue : begin(new QueueKey(message.topic(), message.queueId()), position)).add(message);
        }
    }

    void apply(StateChange change, long position) throws IOException {
        if (change instanceof StateChange.QueueBounds bounds) {
            findOrBegin(bounds.queue(), position).bound(bounds, position);
        } else if (change instanceof StateChange.DeleteTopic delete) {
            topics.remove(delete.topic());
            if (position >= expected.completeUpTo()) {
                deletedInTail.add(delete.topic());
            }
        }
    }

    private @Nullable QueueCheck find(String topic, int queueId) {
        return topics.getOrDefault(topic, Map.of()).get(queueId);
    }

    private QueueCheck findOrBegin(QueueKey key, long position) {
        QueueCheck queue = find(key.topic(), key.queueId());
        return queue != null ? queue : begin(key, position);
    }

    private QueueCheck begin(QueueKey key, long position) {
        long share = BUFFERED_ENTRIES / Math.max(onDisk.size(), ++followed);
        int bufferEntries = (int) Math.max(MIN_BUFFER_ENTRIES, Math.min(MAX_BUFFER_ENTRIES, share));
        QueueCheck queue = new QueueCheck(key, files.readerOf(key, bufferEntries), position, expected, report);
        topics.computeIfAbsent(key.topic(), topic -> new HashMap<>()).put(key.queueId(), queue);
        return queue;
    }

    /** Call when the scan is at the checkpoint's position. */
    void compareWith(Checkpoint checkpoint) {
        Map<QueueKey, Long> ends = new HashMap<>();
        topics.values().forEach(queues -> queues.values().forEach(queue -> ends.put(queue.key, queue.next())));
        for (QueueState saved : checkpoint.queues()) {
            ends.remove(new QueueKey(saved.topic(), saved.queueId()), saved.next());
        }
        ends.forEach((key, next) -> report.add(
                files.paths().checkpoint(),
                Problem.Remedy.REBUILD,
                "it does not have %s/%d end at offset %d, as the log does"
                        .formatted(key.topic(), key.queueId(), next)));
    }

    void finish(Predicate<String> deletedByRocketMq, ProgressListener progress) throws IOException {
        Set<QueueKey> failing = checkSums(progress);
        onDisk.forEach(key -> findOrBegin(key, 0));
        for (Map<Integer, QueueCheck> ofTopic : new TreeMap<>(topics).values()) {
            for (QueueCheck queue : new TreeMap<>(ofTopic).values()) {
                if (!isGone(queue, deletedByRocketMq)) {
                    report.queues++;
                    checkLengths(queue.entries);
                    queue.checkLeadingFillers(files.log().fileBytes());
                    queue.finish(expected.remedy(failing.contains(queue.key)));
                }
            }
        }
        if (unplaced > 0) {
            report.note(("%d record(s) by RocketMQ state an offset that does not fit their queue, and KeelMQ does not "
                            + "serve them. The first is at position %d; dump log shows it.")
                    .formatted(unplaced, firstUnplaced));
        }
    }

    private boolean isGone(QueueCheck queue, Predicate<String> deletedByRocketMq) throws IOException {
        String topic = queue.key.topic();
        boolean ofEarlierTopic = expected.rocketMqRan() && queue.lastPosition() < restartedAt.getOrDefault(topic, -1L);
        return (deletedByRocketMq.test(topic) || ofEarlierTopic)
                && queue.entries.fileStarts().isEmpty();
    }

    private void checkLengths(QueueReader entries) throws IOException {
        for (long start : entries.fileStarts()) {
            long bytes = files.disk().size(entries.pathOf(start));
            if (start != entries.fileStart(start)) {
                report.add(
                        entries.pathOf(start).resolveSibling(OffsetFileName.of(start * EntryFile.ENTRY_BYTES)),
                        expected.remedy(false),
                        "the name does not fit files of " + entries.fileBytes() + " bytes");
            } else if (bytes != entries.fileBytes()) {
                report.add(
                        entries.pathOf(start),
                        expected.remedy(bytes < entries.fileBytes()),
                        "the file has %d bytes, not %d".formatted(bytes, entries.fileBytes()));
            }
        }
    }

    /** Verifies the checksums, and returns the queues that fail. */
    private Set<QueueKey> checkSums(ProgressListener progress) throws IOException {
        Checkpoint trustedCheckpoint = expected.trustedCheckpoint();
        List<QueueState> states = trustedCheckpoint == null ? List.of() : trustedCheckpoint.queues();
        long total = states.stream()
                .mapToLong(state -> state.next() - state.minOffset())
                .sum();
        long done = 0;
        Set<QueueKey> failing = new HashSet<>();
        for (QueueState state : states) {
            progress.report("Verifying the queues", done * EntryFile.ENTRY_BYTES, total * EntryFile.ENTRY_BYTES);
            QueueKey key = new QueueKey(state.topic(), state.queueId());
            if (!deletedInTail.contains(key.topic())
                    && !matchesSums(new ConsumeQueue(files.queueStorage(), state), files.readerOf(key, 1))) {
                failing.add(key);
            }
            done += state.next() - state.minOffset();
        }
        return failing;
    }

    /** Reports the first bad block of each file. */
    private boolean matchesSums(ConsumeQueue queue, QueueReader entries) throws IOException {
        boolean valid = true;
        long offset = entries.fileStart(Math.max(0, Math.min(queue.minOffset(), queue.next() - 1)));
        while (offset < queue.next()) {
            try {
                offset = queue.read(offset, 1).endOffset();
            } catch (DamagedQueueException e) {
                valid = false;
                if (entries.hasFileFor(offset)) {
                    report.add(
                            entries.pathOf(offset),
                            entries.byteOf(offset),
                            offset < queue.minOffset() - EntryFile.BLOCK_ENTRIES
                                    ? Problem.Remedy.REBUILD
                                    : Problem.Remedy.BROKER,
                            "the block of entries from offset " + offset + " does not match its checksum");
                } else {
                    report.add(entries.pathOf(offset), Problem.Remedy.BROKER, "the file is missing");
                }
                offset = entries.fileEnd(offset);
            }
        }
        return valid;
    }
}
