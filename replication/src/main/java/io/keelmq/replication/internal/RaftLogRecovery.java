package io.keelmq.replication.internal;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks the Raft log for damage before Ratis opens it. Ratis would silently truncate at some kinds of damage, and a
 * node that votes with a truncated log can elect a leader that lacks acknowledged messages. Use it only while Ratis is
 * stopped.
 */
record RaftLogRecovery(RaftLogFiles files, String node) {
    private static final Logger LOG = LoggerFactory.getLogger(RaftLogRecovery.class);

    /**
     * Removes a torn last write, which was never acknowledged. For any other damage it changes nothing, and returns a
     * description.
     *
     * @param savedIndex the last entry that the member file and the CommitLog cover without the Raft log
     */
    Optional<String> recover(long savedIndex) throws IOException {
        List<SegmentScan> segments = files.scan();
        Optional<FlushRecord> flushed = files.flushRecord();
        Optional<String> damage = checkVote(segments).or(() -> checkSequence(segments, savedIndex));
        if (damage.isPresent()) {
            return damage;
        }
        SegmentScan last = segments.isEmpty() ? null : segments.get(segments.size() - 1);
        long lastIndex = last == null ? -1 : last.head().lastIndex();
        long flushedIndex = flushed.map(FlushRecord::index).orElse(-1L);
        boolean endsTooEarly = lastIndex < flushedIndex || (last != null && lastIndex < savedIndex);
        if (last != null && !last.isIntact() && !isUnfinishedWrite(last, flushed.isPresent())) {
            return Optional.of(describe(last));
        }
        boolean savedStateHasAll =
                flushed.isPresent() && flushedIndex <= savedIndex && (last == null || last.tail() == null);
        if (endsTooEarly && !savedStateHasAll) {
            return Optional.of("it is readable up to entry %d, but was flushed up to entry %d"
                    .formatted(lastIndex, Math.max(flushedIndex, savedIndex)));
        }
        if (endsTooEarly) {
            LOG.warn("The Raft log has lost its last entries. Nothing is lost, as the CommitLog has them all");
            files.deleteEntries();
            return Optional.empty();
        }
        if (last != null && !last.isIntact()) {
            LOG.warn(
                    "Removing an unfinished write after entry {} of the Raft log. It was never acknowledged",
                    lastIndex);
            files.truncate(last);
        }
        files.saveFlushRecord(flushed.orElse(FlushRecord.NONE).withIndex(lastIndex));
        return Optional.empty();
    }

    /** Ratis truncates a closed segment first and renames it afterwards, so a crash can leave one shorter than its name says. */
    private static boolean isUnfinishedWrite(SegmentScan last, boolean flushedIndexIsKnown) {
        return last.file().isOpen() ? last.looksTorn() : flushedIndexIsKnown && last.reachesEnd(last.head());
    }

    private static Optional<String> checkSequence(List<SegmentScan> segments, long savedIndex) {
        for (int i = 0; i < segments.size(); i++) {
            SegmentScan segment = segments.get(i);
            long first = segment.file().firstIndex();
            long expected = i == 0
                    ? Math.min(first, savedIndex + 1)
                    : segments.get(i - 1).head().lastIndex() + 1;
            if (first != expected) {
                return Optional.of("entry %d should come next, but the next segment is %s"
                        .formatted(expected, segment.file().name()));
            }
            if (i < segments.size() - 1 && (segment.file().isOpen() || !segment.isIntact())) {
                return Optional.of(describe(segment));
            }
        }
        return Optional.empty();
    }

    private static String describe(SegmentScan segment) {
        return "entry %d at byte %d of %s cannot be read"
                .formatted(
                        segment.head().lastIndex() + 1,
                        segment.head().to(),
                        segment.file().name());
    }

    /** The metadata file has no checksum. A node that forgot its term or vote could help to elect two leaders in one term. */
    private Optional<String> checkVote(List<SegmentScan> segments) throws IOException {
        RaftLogFiles.Vote vote = files.vote().orElse(null);
        FlushRecord copy = files.flushRecord().orElse(FlushRecord.NONE);
        if (vote == null) {
            return Optional.of("raft-meta, which has the term and the vote, is missing or cannot be read");
        }
        boolean otherVote = vote.term() == copy.term()
                && !copy.votedFor().isEmpty()
                && !copy.votedFor().equals(vote.votedFor());
        return otherVote || vote.term() < highestTerm(segments)
                ? Optional.of("the term or vote in raft-meta differs from what this node recorded")
                : Optional.empty();
    }

    private long highestTerm(List<SegmentScan> segments) throws IOException {
        long recorded = files.flushRecord().orElse(FlushRecord.NONE).term();
        return segments.stream().mapToLong(segment -> segment.head().lastTerm()).reduce(recorded, Math::max);
    }

    /** Starts an empty Raft log after a snapshot was installed. */
    void reset(CommittedState saved) throws IOException {
        files.deleteEntries();
        repairVote(List.of(), saved);
    }

    /** Records a vote for this node itself, so that it cannot vote a second time in the term. */
    private void repairVote(List<SegmentScan> segments, CommittedState saved) throws IOException {
        if (checkVote(segments).isPresent()) {
            files.saveVote(new RaftLogFiles.Vote(Math.max(saved.term(), highestTerm(segments)), node));
        }
    }

    /**
     * Keeps the valid entries that continue the saved state, and discards all others. The segments are first copied to
     * {@code archive}. Returns the index of the last entry that the node still has.
     */
    long acceptLoss(CommittedState saved, Path archive) throws IOException {
        List<SegmentScan> segments = files.scan();
        repairVote(segments, saved);
        long lastIndex = saved.index();
        boolean keptAny = false;
        for (SegmentScan segment : segments) {
            SegmentScan.Range kept = continuation(segment, lastIndex, keptAny);
            files.archive(segment.file(), archive);
            files.keepOnly(segment.file(), kept);
            if (kept != null) {
                lastIndex = kept.lastIndex();
                keptAny = true;
            }
        }
        files.saveFlushRecord(files.flushRecord().orElse(FlushRecord.NONE).withIndex(keptAny ? lastIndex : -1));
        return lastIndex;
    }

    /** A tail counts only if it reaches the end of its segment. Message bytes that merely resemble entries cannot. */
    private static SegmentScan.@Nullable Range continuation(SegmentScan segment, long lastIndex, boolean mustAdjoin) {
        SegmentScan.Range tail = segment.tail();
        return Stream.of(segment.head(), tail != null && segment.reachesEnd(tail) ? tail : segment.head())
                .filter(range -> range.lastIndex() > lastIndex)
                .filter(range -> mustAdjoin ? range.firstIndex() == lastIndex + 1 : range.firstIndex() <= lastIndex + 1)
                .findFirst()
                .orElse(null);
    }
}
