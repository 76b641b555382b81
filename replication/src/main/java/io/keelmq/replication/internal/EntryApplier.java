package io.keelmq.replication.internal;

import io.keelmq.store.internal.replica.StoreReplica;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts committed entries into the store. It never passes over one: while the store cannot take it, it waits. Any thread. */
final class EntryApplier {
    private static final Logger LOG = LoggerFactory.getLogger(EntryApplier.class);
    private static final int PATIENCE_MILLIS = 100;

    private final String node;
    private final WakeUpSignal attention;
    private volatile ReplicaState holding = ReplicaState.NOTHING;
    private volatile @Nullable StoreReplica replica;
    private volatile boolean foreign;
    private volatile boolean spoiled;
    private volatile boolean outdated;
    private boolean founded;

    /** The reign whose records the open store has written by itself; 0 if it has never led. */
    private long ownReign;

    EntryApplier(String node, WakeUpSignal attention) {
        this.node = node;
        this.attention = attention;
    }

    ReplicaState holding() {
        return holding;
    }

    /** Null while the store is closed. */
    @Nullable
    StoreReplica replica() {
        return replica;
    }

    boolean isForeign() {
        return foreign;
    }

    /** Whether the store must be opened again before it can follow. */
    boolean isSpoiled() {
        return spoiled;
    }

    /** Whether it waits at an entry that it does not know. */
    boolean isOutdated() {
        return outdated;
    }

    void requireKnownEntries() throws IOException {
        if (outdated) {
            throw new IOException("the Raft log has an entry from a later version of KeelMQ; upgrade this node");
        }
    }

    /** Returns whether the entry has had an effect. Throws once it is {@code abandoned}, which is all that ends the wait at an unknown one. */
    synchronized boolean apply(long term, long index, @Nullable RaftEntry entry, BooleanSupplier abandoned)
            throws InterruptedException {
        outdated |= entry == null;
        boolean accepted = entry != null && holding.agreed().accepts(entry);
        while (entry == null || abandoned.getAsBoolean() || (accepted && !take(entry))) {
            if (abandoned.getAsBoolean()) {
                throw new InterruptedException();
            }
            attention.raise();
            wait(PATIENCE_MILLIS);
        }
        long end = accepted && entry instanceof RaftEntry.Records records
                ? Math.max(holding.end(), records.end())
                : holding.end();
        holding = new ReplicaState(holding.agreed().after(term, index, entry), end);
        return accepted;
    }

    private boolean take(RaftEntry entry) {
        if (entry instanceof RaftEntry.BeginEpoch begin) {
            foreign |= holding.isForeignTo(begin.founding(), node);
            spoiled |= !founded || ownReign != 0;
            return !foreign;
        }
        if (!(entry instanceof RaftEntry.Records records)
                || records.reign() == ownReign
                || records.end() <= holding.end()) {
            return true;
        }
        StoreReplica open = replica;
        if (open == null || spoiled || records.position() > holding.end()) {
            return false;
        }
        try {
            open.appendCommitted(records.position(), records.bytes().duplicate());
            return true;
        } catch (IOException | RuntimeException e) {
            LOG.error("The store has not taken what the group has agreed on: {}", e.toString());
            spoiled = true;
            return false;
        }
    }

    synchronized void update(UnaryOperator<CommittedState> change) {
        holding = new ReplicaState(change.apply(holding.agreed()), holding.end());
    }

    /** Only while the store is closed. */
    synchronized void hold(long end) {
        holding = new ReplicaState(holding.agreed(), end);
    }

    /** {@code madeFor} is the group for which the store was opened. */
    synchronized void attach(StoreReplica opened, ClusterIdentity madeFor) {
        replica = opened;
        founded = madeFor.exists();
        spoiled = !madeFor.equals(holding.agreed().founding());
        hold(Math.max(holding.end(), opened.end()));
        notifyAll();
    }

    synchronized void detach() {
        replica = null;
        ownReign = 0;
    }

    /** Lets the store write by itself from now on, unless that reign is over already. */
    synchronized boolean yieldTo(LeaderEpoch reign) {
        if (spoiled || holding.isLacking() || holding.agreed().reign().id() != reign.id()) {
            return false;
        }
        ownReign = reign.id();
        return true;
    }
}
