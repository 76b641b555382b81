package io.keelmq.replication.internal;

import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.replica.LogInstaller;
import io.keelmq.store.internal.replica.StoreReplica;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens and reopens this node's store, fills in missing CommitLog data from other nodes, and saves the node's progress.
 * Supervisor thread only, except {@link #isComplete}.
 */
final class ReplicaStoreManager implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaStoreManager.class);

    private static final int FLUSH_BYTES = 1 << 20;

    private final StoreConfig config;
    private final MemberFile file;
    private final ReplicaHost host;
    private final EntryApplier applier;
    private final PeerLogFetcher fetcher;
    private MemberFile.Saved saved;
    private long flushedEnd;
    private volatile boolean oldestFilesMayBeMissing;

    ReplicaStoreManager(
            StoreConfig config, MemberFile file, ReplicaHost host, EntryApplier applier, PeerLogFetcher fetcher)
            throws IOException {
        this.config = config;
        this.file = file;
        this.host = host;
        this.applier = applier;
        this.fetcher = fetcher;
        saved = file.load();
    }

    void start() throws IOException {
        ReplicaState state = saved.state();
        boolean hasLog = LogInstaller.hasLog(config, file.disk());
        boolean hasData =
                hasLog || (!file.disk().exists(file.folder()) && LogInstaller.hasDerivedFiles(config, file.disk()));
        if (state.logEnd() > 0 && !hasLog) {
            LOG.warn("The CommitLog is missing; copying it from another node");
            state = new ReplicaState(state.committed(), 0);
        } else if (state.logEnd() == 0 && !state.committed().identity().exists() && hasData) {
            DiskOperations.deleteTree(file.disk(), file.folder());
            state = new ReplicaState(CommittedState.NOTHING, MessageStore.prepareForReplication(config, file.disk()));
            LOG.info("This store has data, so this node can only be the first leader of a new replica set");
        }
        CommittedState committed = state.committed();
        applier.update(nothing -> committed);
        applier.setLogEnd(state.logEnd());
        write(new MemberFile.Saved(state, saved.raftLogIsObsolete()));
        open();
    }

    MemberFile.Saved saved() {
        return saved;
    }

    private void open() throws IOException {
        ReplicaState state = applier.state();
        ClusterIdentity identity = state.committed().identity();
        if (identity.exists()
                && !saved.state()
                        .committed()
                        .identity()
                        .exists()) { // otherwise, after a crash, replicated data would look like a standalone broker's
            write(new MemberFile.Saved(state, saved.raftLogIsObsolete()));
        }
        if (state.logEnd() == 0) { // a preallocated file would be mistaken for the start of the log
            try (LogInstaller log = new LogInstaller(config, file.disk())) {
                log.reset(
                        0,
                        identity.exists()
                                ? identity.fileBytes()
                                : config.sizes().logFileBytes());
            }
        }
        StoreReplica opened = host.openStore(state.logEnd(), fetcher);
        oldestFilesMayBeMissing = opened.committedStart() < opened.start() && identity.exists();
        applier.attach(opened, identity);
    }

    /** Whether the store is open and has all committed data, so that this node could be the leader. */
    boolean isComplete() {
        StoreReplica replica = applier.replica();
        return replica != null
                && !applier.needsReopen()
                && !applier.state().isBehindCommitPosition()
                && !oldestFilesMayBeMissing
                && !replica.hasFailed()
                && !replica.hasDamage();
    }

    /** Takes the next step towards a complete store. A long copy stops when {@code keepGoing} returns false. */
    void makeComplete(BooleanSupplier keepGoing) throws IOException {
        StoreReplica replica = applier.replica();
        if (replica == null || applier.needsReopen() || replica.hasFailed()) {
            close();
            open();
        } else if (applier.state().isBehindCommitPosition()) {
            copyRest(keepGoing);
        } else if (oldestFilesMayBeMissing) {
            restoreOldestFiles(replica.committedStart());
        } else if (replica.hasDamage() && replica.repairDamage()) {
            close();
            open();
        }
    }

    /**
     * Restores all missing files or none. Replaying only some would lose the topics and offsets that the checkpoint has
     * from the rest.
     */
    private void restoreOldestFiles(long start) throws IOException {
        if (fetcher.anyHasFrom(start)) {
            LOG.warn("The oldest CommitLog files are missing; fetching them from another node");
            close();
            try (LogInstaller log = new LogInstaller(config, file.disk())) {
                log.extendBackTo(start);
            }
            open();
        }
        oldestFilesMayBeMissing = false;
    }

    private void copyRest(BooleanSupplier keepGoing) throws IOException {
        ProbeResult source = fetcher.sourceFor(applier.state().logEnd());
        save();
        close();
        try (LogInstaller log = new LogInstaller(config, file.disk())) {
            fetcher.copy(
                    source,
                    log,
                    applier.state().logEnd(),
                    end -> {
                        applier.setLogEnd(end);
                        write(new MemberFile.Saved(applier.state(), saved.raftLogIsObsolete()));
                    },
                    keepGoing);
        }
        open();
    }

    /** Flushes the CommitLog in small steps. One large fsync a second would hold up the Raft log's fsyncs behind it. */
    void flushIfLarge() throws IOException {
        StoreReplica replica = applier.replica();
        if (replica != null && !replica.hasFailed() && replica.end() - flushedEnd >= FLUSH_BYTES) {
            flushedEnd = replica.end();
            replica.flushLocally();
        }
    }

    /** Flushes the CommitLog and saves the member file, so that the Raft entries applied so far can be purged. */
    void save() throws IOException {
        save(applier.replica());
    }

    private void save(@Nullable StoreReplica replica) throws IOException {
        ReplicaState state = applier.state();
        if (replica != null && !replica.hasFailed() && !state.equals(saved.state())) {
            replica.flushLocally();
            write(new MemberFile.Saved(state, saved.raftLogIsObsolete()));
        }
    }

    /** Installs another node's state as a snapshot, which makes the local Raft log obsolete. Ratis must be stopped. */
    void install(CommittedState committed) throws IOException {
        save();
        write(new MemberFile.Saved(new ReplicaState(committed, saved.state().logEnd()), true));
        boolean hadIdentity = applier.state().committed().identity().exists();
        applier.update(old -> committed);
        if (!hadIdentity) {
            close();
        }
    }

    void raftLogWasDeleted() throws IOException {
        write(new MemberFile.Saved(saved.state(), false));
    }

    private void write(MemberFile.Saved next) throws IOException {
        file.save(next);
        saved = next;
    }

    @Override
    public void close() throws IOException {
        StoreReplica replica = applier.replica();
        if (replica != null) {
            host.disconnectClients();
            applier.detach();
            try (Closeable store = host::closeStore) {
                save(replica);
            }
        }
    }
}
