package io.keelmq.store.internal.retention;

import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.store.internal.checkpoint.Checkpointer;
import io.keelmq.store.internal.delivery.PendingRelocator;
import io.keelmq.store.internal.metadata.StateWriter;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.StateChange;
import java.io.IOException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Expires old messages and deletes their CommitLog files. It first appends a state snapshot and an expiry record, so
 * that nothing depends on the files. Not thread-safe.
 */
public final class Retention {
    private static final Logger LOG = LoggerFactory.getLogger(Retention.class);

    private final ExpiryRule rule;
    private final QueueTrimmer trimmer;
    private final LogWriter log;
    private final BrokerState state;
    private final StateWriter writer;
    private final Checkpointer checkpointer;
    private final DiskGuard diskGuard;
    private final PendingRelocator relocator;
    private final boolean isReplica;
    /** If the log still ends at {@link #ownWritesEnd}, it holds only retention's copies and snapshots from here on. */
    private long ownWritesStart;

    private long ownWritesEnd = -1;

    public Retention(
            ExpiryRule rule,
            QueueTrimmer trimmer,
            LogWriter log,
            BrokerState state,
            StateWriter writer,
            Checkpointer checkpointer,
            DiskGuard diskGuard,
            PendingRelocator relocator,
            boolean isReplica) {
        this.relocator = relocator;
        this.rule = rule;
        this.trimmer = trimmer;
        this.log = log;
        this.state = state;
        this.writer = writer;
        this.checkpointer = checkpointer;
        this.diskGuard = diskGuard;
        this.isReplica = isReplica;
    }

    /** Records what has expired. {@link #deleteOneFile} then frees the space. */
    public void expire() throws IOException {
        // Keep files that only retention itself has filled. Expiring them would fill new ones, without end.
        long before = log.written();
        boolean idle = before == ownWritesEnd;
        long logStart = rule.newLogStart(
                idle ? ownWritesStart : before - 1,
                before,
                state.longestTopicRetention(),
                diskGuard.logSpace(),
                state.history());
        if (logStart > state.logStart()) {
            diskGuard.releaseHeadroomIfFull();
            logStart = relocator.moveOutOf(state.logStart(), logStart);
        }
        if (logStart > state.logStart()) {
            long start = idle ? ownWritesStart : before;
            expireBelow(logStart, copiedSince(before));
            ownWritesStart = start;
        } else if (trimmer.skippedDamaged()) {
            trim(trimmer.below(state.logStart()));
        }
        trim(trimmer.byTopicAge(rule.time().epochMillis()));
    }

    /** A copy that does not fit the rest of a file wastes up to its own size. Any further bytes came from producers. */
    private List<StateChange> copiedSince(long position) {
        long end = log.written();
        long bytes = Math.min(end - position, 2 * relocator.movedBytes());
        return bytes == 0 ? List.of() : List.of(new StateChange.Copied(end, bytes));
    }

    private void trim(List<QueueTrimmer.Trim> trims) throws IOException {
        writer.commit(() -> QueueTrimmer.changesOf(trims));
        trimmer.reportUnread(trims);
    }

    public void expireBelow(long position) throws IOException {
        expireBelow(position, List.of());
    }

    private void expireBelow(long position, List<StateChange> copies) throws IOException {
        diskGuard.releaseHeadroomIfFull();
        writer.flushAndDispatch();
        checkpointer.refreshConfig();
        List<QueueTrimmer.Trim> trims = trimmer.below(position);
        long start = log.written();
        writer.commitSnapshot(() -> {
            List<StateChange> changes = QueueTrimmer.changesOf(trims);
            changes.addAll(copies);
            changes.add(new StateChange.ExpireLog(position));
            return changes;
        });
        ownWritesStart = start;
        ownWritesEnd = log.written();
        trimmer.reportUnread(trims);
        LOG.info("The log before {} has expired", rule.files().pathOf(position));
        checkpointer.save();
    }

    /**
     * Deletes one expired log file, and returns whether there was one. A replica keeps the files that its checkpoint
     * needs, because its log may still be truncated back to there.
     */
    public boolean deleteOneFile() throws IOException {
        return rule.files().deleteOldestBelow(isReplica ? checkpointer.savedLogStart() : state.logStart());
    }
}
