package io.keelmq.store.internal.recovery;

import io.keelmq.commitlog.internal.DamageFiller;
import io.keelmq.commitlog.internal.DamagedRange;
import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.RecordLayout;
import io.keelmq.store.internal.dispatch.DispatchPosition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the records that a crash left half-written at the end of the CommitLog, and replaces them with filler records. */
public final class TornTail {
    private static final Logger LOG = LoggerFactory.getLogger(TornTail.class);

    private final LogFiles files;
    private final DamageAnalyzer damage;
    private final DamageFiller filler;
    private final Time time;

    public TornTail(LogFiles files, DamageAnalyzer damage, DamageFiller filler, Time time) {
        this.files = files;
        this.damage = damage;
        this.filler = filler;
        this.time = time;
    }

    /**
     * Returns the damage that the replay found. A range at the very end of the log is widened to the size that its
     * record claimed, and to the size of a filler record.
     */
    List<DamagedRange> damagedRanges(long replayEnd) {
        List<DamagedRange> ranges = new ArrayList<>(damage.ranges());
        int last = ranges.size() - 1;
        if (last >= 0 && ranges.get(last).to() == replayEnd) {
            DamagedRange range = ranges.get(last);
            long fileEnd = files.endOf(range.to() - 1);
            long to = Math.max(Math.max(range.to(), damage.claimedEnd()), range.from() + DamageFiller.MIN_BYTES);
            ranges.set(last, new DamagedRange(range.from(), to > fileEnd - RecordLayout.BLANK_BYTES ? fileEnd : to));
        }
        return ranges;
    }

    /** Fills the damage that a crash can explain. Older damage is left for the operator to examine. */
    void fill(List<DamagedRange> ranges, DispatchPosition checkpoint, long end) throws IOException {
        long from =
                checkpoint.lastRecordPosition() >= 0 ? checkpoint.position() : files.startOf(end) - files.fileBytes();
        for (DamagedRange range : ranges) {
            if (range.from() >= from && files.has(range.from()) && filler.canFill(range)) {
                filler.fill(range, time.epochMillis())
                        .ifPresent(backup ->
                                LOG.warn("Saved the damaged bytes of {} as {}", files.describe(range.from()), backup));
            }
        }
    }
}
