package io.keelmq.replication.internal;

import io.keelmq.store.internal.replica.StoreReplica;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies committed Raft entries to the store. It never skips an entry, and blocks while the store cannot take one.
 * Thread-safe.
 */
final class EntryApplier {
    private static final Logger LOG = LoggerFactory.getLogger(EntryApplier.class);
    private static final int RETRY_MILLIS = 100;

    enum Outcome {
        ACCEPTED,
        /** The entry counts as applied, but has no effect. */
        IGNORED,
        /** The entry must be offered again. */
        BLOCKED
    }

    private final String node;
    private final WakeUpSignal wakeUp;
    private volatile ReplicaState state = ReplicaState.NOTHING;
    private volatile @Nullable StoreReplica replica;
    private volatile boolean foreign;
    private volatile boolean needsReopen;
    private volatile boolean atUnknownEntry;
    private boolean openedWithIdentity;

    /** The leader epoch whose records the open store wrote itself; 0 if the store has not been the leader's. */
    private long ownEpoch;

    EntryApplier(String node, WakeUpSignal wakeUp) {
        this.node = node;
        this.wakeUp = wakeUp;
    }

    ReplicaState state() {
        return state;
    }

    /** Null while the store is closed. */
    @Nullable
    StoreReplica replica() {
        return replica;
    }

    boolean isForeign() {
        return foreign;
    }

    /** Whether the store must be reopened before it can take the leader's records. */
    boolean needsReopen() {
        return needsReopen;
    }

    /** Whether applying is blocked at an entry that a later version of KeelMQ wrote. */
    boolean isAtUnknownEntry() {
        return atUnknownEntry;
    }

    void requireKnownEntries() throws IOException {
        if (atUnknownEntry) {
            throw new IOException("the Raft log has an entry from a later version of KeelMQ; upgrade this node");
        }
    }

    /**
     * Applies an entry, and returns whether it took effect. Null stands for an unknown entry, which blocks until {@code
     * abandoned}.
     *
     * @throws InterruptedException once {@code abandoned} is true
     */
    synchronized boolean apply(long term, long index, @Nullable RaftEntry entry, BooleanSupplier abandoned)
            throws InterruptedException {
        while (!abandoned.getAsBoolean()) {
            Outcome outcome = tryApply(term, index, entry);
            if (outcome != Outcome.BLOCKED) {
                return outcome == Outcome.ACCEPTED;
            }
            wakeUp.raise();
            wait(RETRY_MILLIS);
        }
        throw new InterruptedException();
    }

    /** Like {@link #apply}, but does not wait. */
    synchronized Outcome tryApply(long term, long index, @Nullable RaftEntry entry) {
        atUnknownEntry |= entry == null;
        boolean accepted = entry != null && state.committed().accepts(entry);
        if (entry == null || (accepted && !writeToStore(entry))) {
            return Outcome.BLOCKED;
        }
        long end = accepted && entry instanceof RaftEntry.Records records
                ? Math.max(state.logEnd(), records.end())
                : state.logEnd();
        state = new ReplicaState(state.committed().after(term, index, entry), end);
        return accepted ? Outcome.ACCEPTED : Outcome.IGNORED;
    }

    private boolean writeToStore(RaftEntry entry) {
        if (entry instanceof RaftEntry.BeginEpoch begin) {
            foreign |= state.isForeignTo(begin.identity(), node);
            needsReopen |= !openedWithIdentity || ownEpoch != 0;
            return !foreign;
        }
        if (!(entry instanceof RaftEntry.Records records)
                || records.epoch() == ownEpoch
                || records.end() <= state.logEnd()) {
            return true;
        }
        StoreReplica open = replica;
        if (open == null || needsReopen || records.position() > state.logEnd()) {
            return false;
        }
        try {
            open.appendCommitted(records.position(), records.bytes().duplicate());
            return true;
        } catch (IOException | RuntimeException e) {
            LOG.error("Could not apply a committed entry to the store: {}", e.toString());
            needsReopen = true;
            return false;
        }
    }

    synchronized void update(UnaryOperator<CommittedState> change) {
        state = new ReplicaState(change.apply(state.committed()), state.logEnd());
    }

    /** Call it only while the store is closed. */
    synchronized void setLogEnd(long end) {
        state = new ReplicaState(state.committed(), end);
    }

    /** Resumes applying. {@code openedFor} is the cluster identity that was known when the store was opened. */
    synchronized void attach(StoreReplica opened, ClusterIdentity openedFor) {
        replica = opened;
        openedWithIdentity = openedFor.exists();
        needsReopen = !openedFor.equals(state.committed().identity());
        setLogEnd(Math.max(state.logEnd(), opened.end()));
        notifyAll();
    }

    synchronized void detach() {
        replica = null;
        ownEpoch = 0;
    }

    /**
     * Lets the store append by itself in this leader epoch. Returns false if the epoch is over or the store is not
     * ready.
     */
    synchronized boolean beginOwnEpoch(LeaderEpoch epoch) {
        if (needsReopen
                || state.isBehindCommitPosition()
                || state.committed().epoch().id() != epoch.id()) {
            return false;
        }
        ownEpoch = epoch.id();
        return true;
    }
}
