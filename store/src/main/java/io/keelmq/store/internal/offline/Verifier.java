package io.keelmq.store.internal.offline;

import io.keelmq.commitlog.internal.ControlRecord;
import io.keelmq.commitlog.internal.DamageFiller;
import io.keelmq.commitlog.internal.DamagedRange;
import io.keelmq.commitlog.internal.LogFile;
import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogScanner;
import io.keelmq.commitlog.internal.WriterRanges;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.RecordView;
import io.keelmq.message.internal.SysFlag;
import io.keelmq.store.internal.checkpoint.Checkpoint;
import io.keelmq.store.internal.dispatch.ConsumeQueueBuilder;
import io.keelmq.store.internal.rocketmq.ConfigFiles;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.StateChangeCodec;
import io.keelmq.store.internal.support.ProgressListener;
import java.io.IOException;

/**
 * Verifies every CommitLog record, and every derived file against its checksums and the log, in one read-only pass. Its
 * memory grows with the number of queues and damaged ranges, not with the size of the log.
 */
public final class Verifier {
    private static final int RECORDS_PER_REPORT = 4096;
    /** At a million messages a second, a queue takes a year to get this far. */
    private static final long IMPOSSIBLE_OFFSET = 1L << 45;

    private final StoreFiles files;
    private final LogFiles log;
    private final ExpectedState expected;
    private final VerifyReport report = new VerifyReport();
    private final WriterRanges writerRanges = new WriterRanges(WriterRanges.unknown());
    private final StateCheck state;
    private final QueuesCheck queues;
    private final IndexCheck index;

    private Verifier(StoreFiles files) throws IOException {
        ConfigFiles config = new ConfigFiles(files.disk(), files.paths(), Time.SYSTEM);
        this.files = files;
        log = files.log();
        expected = ExpectedState.of(files, config);
        state = new StateCheck(files, config, expected, report);
        queues = new QueuesCheck(files, expected, writerRanges, report);
        index = new IndexCheck(files, expected, report);
    }

    public static VerifyReport verify(OfflineStore store, ProgressListener progress) throws IOException {
        try (StoreFiles files = store.files()) {
            files.requireSizes(store.given);
            return new Verifier(files).run(progress);
        }
    }

    private VerifyReport run(ProgressListener progress) throws IOException {
        checkLogLengths();
        scan(progress);
        state.finish();
        queues.finish(state.deletedByRocketMq(), progress);
        index.finish();
        return report;
    }

    private void checkLogLengths() throws IOException {
        for (LogFile file : log.all()) {
            long bytes = files.disk().size(file.path());
            if (bytes < log.fileBytes()) {
                report.add(
                        file.path(),
                        bytes,
                        Problem.Remedy.BROKER,
                        "the file ends here, and not at byte " + log.fileBytes());
            } else if (bytes > log.fileBytes()) {
                report.add(
                        file.path(),
                        log.fileBytes(),
                        Problem.Remedy.OPERATOR,
                        "the file should end here. KeelMQ ignores the rest; for RocketMQ, truncate it");
            }
        }
    }

    private void scan(ProgressListener progress) throws IOException {
        long first = log.firstPosition();
        report.logBytes = expected.logEnd() - first;
        Checkpoint trustedCheckpoint = expected.trustedCheckpoint();
        try (LogScanner scanner = LogScanner.firstPass(log, writerRanges, first, this::damaged)) {
            RecordView record;
            for (long count = 0; (record = scanner.next(expected.logEnd())) != null; count++) {
                if (count % RECORDS_PER_REPORT == 0) {
                    progress.report("Verifying the log", record.position() - first, report.logBytes);
                }
                check(record);
                if (trustedCheckpoint != null
                        && record.position()
                                == trustedCheckpoint.dispatchPosition().lastRecordPosition()
                        && logIsWhole(trustedCheckpoint)) {
                    state.compareWith(trustedCheckpoint);
                    queues.compareWith(trustedCheckpoint);
                }
            }
        }
    }

    /** If the log is incomplete, the checkpoint rightly has more than the log does. */
    private boolean logIsWhole(Checkpoint checkpoint) {
        return report.damage().isEmpty() && checkpoint.logStart() >= log.firstPosition();
    }

    private void check(RecordView record) throws IOException {
        long position = record.position();
        if (ControlRecord.kindOf(record) == ControlRecord.CHANGES) {
            for (StateChange change : StateChangeCodec.decode(record.body())) {
                state.apply(change, position);
                queues.apply(change, position);
            }
        } else if (ControlRecord.kindOf(record) == ControlRecord.FILLER) {
            index.filler(position);
        } else if (SysFlag.isQueued(record.sysFlag()) && hasImpossibleLocation(record)) {
            addDamage(
                    new DamagedRange(position, position + record.size()),
                    Problem.Remedy.REPAIR,
                    "the topic, queue or offset of the record at position " + position + " cannot be right");
        } else if (SysFlag.isQueued(record.sysFlag())) {
            report.messages++;
            report.extensions.add(record);
            state.apply(record);
            queues.apply(record);
            index.apply(record);
        }
    }

    /** No checksum covers these fields in RocketMQ's records. */
    private boolean hasImpossibleLocation(RecordView record) {
        return writerRanges.isWrittenByRocketMq(record.position())
                && (!ConsumeQueueBuilder.hasLegalLocation(record) || record.queueOffset() >= IMPOSSIBLE_OFFSET);
    }

    private void damaged(long from, long to) {
        DamagedRange range = new DamagedRange(from, to);
        if (!log.has(from)) {
            addDamage(
                    range,
                    Problem.Remedy.REPAIR,
                    "the log's files for the positions %d to %d are missing".formatted(from, to));
            return;
        }
        boolean last = to >= expected.logEnd(); // recovery widens the last range to fit a filler
        boolean fillable =
                last || new DamageFiller(files.disk(), log, files.paths().damaged()).canFill(range);
        String what = "%d bytes from position %d hold no valid record".formatted(range.bytes(), from);
        if (fillable) {
            addDamage(range, from >= tailStart() ? Problem.Remedy.BROKER : Problem.Remedy.REPAIR, what);
        } else {
            addDamage(
                    range,
                    Problem.Remedy.OPERATOR,
                    what
                            + ", and are too few for a filler. KeelMQ skips them; RocketMQ must wait until the file has expired");
        }
    }

    /** Returns the position from which recovery fills damage, because a crash can explain it. */
    private long tailStart() {
        Checkpoint saved = files.checkpoint();
        return saved != null && saved.dispatchPosition().lastRecordPosition() >= 0
                ? saved.dispatchPosition().position()
                : log.startOf(expected.logEnd()) - log.fileBytes();
    }

    private void addDamage(DamagedRange range, Problem.Remedy remedy, String what) {
        report.addDamage(range);
        report.add(log.pathOf(range.from()), range.from() % log.fileBytes(), remedy, what);
    }
}
