package io.keelmq.store.internal.offline;

import io.keelmq.consumequeue.internal.QueueBlock;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.state.QueueKey;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.TagsCode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Compares the entries of one ConsumeQueue with its records in the CommitLog. Mismatches are kept as ranges of offsets
 * until the end of the log, because a later purge or deletion can make them irrelevant.
 */
final class QueueCheck {
    private static final int MAX_RUNS = 8;

    private enum Fault {
        NO_ENTRY("has no entry for its record"),
        WRONG_ENTRY("has an entry that does not match its record"),
        NO_RECORD("has an entry for which the log has no record"),
        NOT_RESERVED("was used, but has no entry");

        final String text;

        Fault(String text) {
            this.text = text;
        }
    }

    private record Run(Fault fault, long from, long to) {}

    final QueueKey key;
    final QueueReader entries;
    private final ExpectedState expected;
    private final VerifyReport report;
    private final List<Run> runs = new ArrayList<>(0);
    private long minOffset;
    private long next;
    private long lastPosition;
    private long firstOffset = -1;
    private long firstPosition;

    QueueCheck(QueueKey key, QueueReader entries, long startPosition, ExpectedState expected, VerifyReport report) {
        this.key = key;
        this.entries = entries;
        this.lastPosition = startPosition;
        this.expected = expected;
        this.report = report;
    }

    long next() {
        return next;
    }

    /** Returns the newest message's position, or the queue's start position if it has none. */
    long lastPosition() {
        return lastPosition;
    }

    /** Checks a message whose offset is not used yet. */
    void add(RecordView message) throws IOException {
        long offset = message.queueOffset();
        skipTo(offset, message.position());
        next = offset + 1;
        lastPosition = message.position();
        if (firstOffset < 0) {
            firstOffset = offset;
            firstPosition = lastPosition;
        }
        if (lastPosition < expected.completeUpTo() && lastPosition >= expected.expiredBelow()) {
            QueueBlock block = entries.at(offset);
            if (block.recordBytes(offset) == 0) {
                addRun(Fault.NO_ENTRY, offset, next);
            } else if (block.position(offset) != lastPosition
                    || block.recordBytes(offset) != message.size()
                    || !tagFits(block.tagHash(offset), message)) {
                addRun(Fault.WRONG_ENTRY, offset, next);
            }
        }
    }

    /** Instead of the hash, RocketMQ may store a due time by its own delay levels, or an address in another file. */
    private boolean tagFits(long tag, RecordView message) {
        return tag == TagsCode.of(message)
                || (expected.rocketMqRan()
                        && (tag < Integer.MIN_VALUE || message.topic().equals(TagsCode.DELAY_TOPIC)));
    }

    void bound(StateChange.QueueBounds bounds, long position) throws IOException {
        skipTo(bounds.next(), position);
        minOffset = Math.max(minOffset, bounds.minOffset());
    }

    /** Checks skipped offsets, which have no record. Those before the first file need no entry either. */
    private void skipTo(long end, long position) throws IOException {
        if (end > next && position < expected.completeUpTo()) {
            long from =
                    next > 0 ? next : entries.fileStarts().stream().findFirst().orElse(end);
            for (long offset = from; offset < end; offset++) {
                if (entries.at(offset).recordBytes(offset) != 0) {
                    checkWithoutRecord(offset);
                } else {
                    long to = entries.hasFileFor(offset) ? offset + 1 : Math.min(end, entries.fileEnd(offset));
                    addRun(Fault.NOT_RESERVED, offset, to);
                    offset = to - 1;
                }
            }
        }
        next = Math.max(next, end);
    }

    private void checkWithoutRecord(long offset) throws IOException {
        QueueBlock block = entries.at(offset);
        long position = block.position(offset);
        boolean expired = position >= 0 && position < expected.expiredBelow();
        if (!block.isLost(offset) && !expired && !report.isDamaged(position)) {
            addRun(Fault.NO_RECORD, offset, offset + 1);
        }
    }

    private void addRun(Fault fault, long from, long to) {
        int last = runs.size() - 1;
        Run before = last < 0 ? null : runs.get(last);
        if (before != null && (runs.size() == MAX_RUNS || (before.fault() == fault && before.to() == from))) {
            runs.set(last, new Run(before.fault(), before.from(), to));
        } else {
            runs.add(new Run(fault, from, to));
        }
    }

    /**
     * RocketMQ treats a filler entry as an expired message at position 0, and skips the following entries that point
     * into the same log file.
     */
    void checkLeadingFillers(long firstLogFileEnd) throws IOException {
        if (firstOffset > 0
                && firstPosition < firstLogFileEnd
                && entries.at(firstOffset - 1).isLost(firstOffset - 1)) {
            report.add(
                    entries.pathOf(firstOffset - 1),
                    entries.byteOf(firstOffset - 1),
                    Problem.Remedy.OPERATOR,
                    ("%s/%d has lost all messages before offset %d, and RocketMQ would skip valid messages for a consumer that "
                                    + "starts there. KeelMQ does not; RocketMQ must wait until the first log file has expired")
                            .formatted(key.topic(), key.queueId(), firstOffset));
        }
    }

    /**
     * Checks the entries after the last record, and reports the mismatches that still matter. Call it at the end of the
     * log.
     */
    void finish(Problem.Remedy remedy) throws IOException {
        if (expected.isComplete()) {
            long from =
                    next > 0 ? next : entries.fileStarts().stream().findFirst().orElse(0L);
            for (long offset = from; entries.at(offset).recordBytes(offset) != 0; offset++) {
                checkWithoutRecord(offset);
            }
        }
        for (Run run : runs) {
            long from = Math.max(run.from(), minOffset);
            if (from < run.to()) {
                String others = run.to() - from > 1 ? "; more is wrong, up to offset " + (run.to() - 1) : "";
                report.add(
                        entries.pathOf(from),
                        entries.byteOf(from),
                        remedy,
                        "offset %d of %s/%d %s%s"
                                .formatted(from, key.topic(), key.queueId(), run.fault().text, others));
            }
        }
    }
}
