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

/** Keeps the node's store open and whole, and notes on disk how far it is. One thread, but for {@link #isWhole}. */
final class ReplicaStoreManager implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaStoreManager.class);

    private final StoreConfig config;
    private final MemberFile file;
    private final ReplicaHost stage;
    private final EntryApplier applier;
    private final PeerLogFetcher others;
    private MemberFile.Saved saved;
    private volatile boolean startInDoubt;

    ReplicaStoreManager(
            StoreConfig config, MemberFile file, ReplicaHost stage, EntryApplier applier, PeerLogFetcher others)
            throws IOException {
        this.config = config;
        this.file = file;
        this.stage = stage;
        this.applier = applier;
        this.others = others;
        saved = file.load();
    }

    void start() throws IOException {
        ReplicaState holding = saved.holding();
        boolean hasLog = LogInstaller.hasLog(config, file.disk());
        boolean hasData =
                hasLog || (!file.disk().exists(file.folder()) && LogInstaller.hasDerivedFiles(config, file.disk()));
        if (holding.end() > 0 && !hasLog) {
            LOG.warn("The CommitLog is gone; copying it again");
            holding = new ReplicaState(holding.agreed(), 0);
        } else if (holding.end() == 0 && !holding.agreed().founding().exists() && hasData) {
            DiskOperations.deleteTree(file.disk(), file.folder());
            holding = new ReplicaState(CommittedState.NOTHING, MessageStore.prepareForReplication(config, file.disk()));
            LOG.info("This store has data, so this node can only be the first leader of a new group");
        }
        CommittedState agreed = holding.agreed();
        applier.update(nothing -> agreed);
        applier.hold(holding.end());
        write(new MemberFile.Saved(holding, saved.logIsVoid()));
        open();
    }

    MemberFile.Saved saved() {
        return saved;
    }

    private void open() throws IOException {
        ReplicaState holding = applier.holding();
        ClusterIdentity founding = holding.agreed().founding();
        if (founding.exists()
                && !saved.holding()
                        .agreed()
                        .founding()
                        .exists()) { // or a crash would leave data that seems to be its own
            write(new MemberFile.Saved(holding, saved.logIsVoid()));
        }
        if (holding.end() == 0) { // a file that was prepared ahead would pass for the start of the log
            try (LogInstaller log = new LogInstaller(config, file.disk())) {
                log.reset(
                        0,
                        founding.exists()
                                ? founding.fileBytes()
                                : config.sizes().logFileBytes());
            }
        }
        StoreReplica opened = stage.openStore(holding.end(), others);
        startInDoubt = opened.committedStart() < opened.start() && founding.exists();
        applier.attach(opened, founding);
    }

    /** Whether the open store has all that is agreed, so that it could lead. */
    boolean isWhole() {
        StoreReplica replica = applier.replica();
        return replica != null
                && !applier.isSpoiled()
                && !applier.holding().isLacking()
                && !startInDoubt
                && !replica.hasFailed()
                && !replica.hasDamage();
    }

    /** Does whatever the store needs for that. A long copy asks {@code goOn} now and then. */
    void makeWhole(BooleanSupplier goOn) throws IOException {
        StoreReplica replica = applier.replica();
        if (replica == null || applier.isSpoiled() || replica.hasFailed()) {
            close();
            open();
        } else if (applier.holding().isLacking()) {
            copyRest(goOn);
        } else if (startInDoubt) {
            restoreOldestFiles(replica.committedStart());
        } else if (replica.hasDamage() && replica.repairDamage()) {
            close();
            open();
        }
    }

    /** All or none: a replay of only some would lose the topics and offsets that the checkpoint has from the others. */
    private void restoreOldestFiles(long start) throws IOException {
        if (others.anyHasFrom(start)) {
            LOG.warn("The oldest files of the CommitLog are gone; fetching them again");
            close();
            try (LogInstaller log = new LogInstaller(config, file.disk())) {
                log.extendBackTo(start);
            }
            open();
        }
        startInDoubt = false;
    }

    private void copyRest(BooleanSupplier goOn) throws IOException {
        ProbeResult source = others.sourceFor(applier.holding().end());
        save();
        close();
        try (LogInstaller log = new LogInstaller(config, file.disk())) {
            others.copy(
                    source,
                    log,
                    applier.holding().end(),
                    end -> {
                        applier.hold(end);
                        write(new MemberFile.Saved(applier.holding(), saved.logIsVoid()));
                    },
                    goOn);
        }
        open();
    }

    /** Forces the CommitLog, so that the Raft log is no longer needed for what it has. */
    void save() throws IOException {
        save(applier.replica());
    }

    private void save(@Nullable StoreReplica replica) throws IOException {
        ReplicaState holding = applier.holding();
        if (replica != null && !replica.hasFailed() && !holding.equals(saved.holding())) {
            replica.flushLocally();
            write(new MemberFile.Saved(holding, saved.logIsVoid()));
        }
    }

    /** Goes on from another node's state, of which the Raft log knows nothing. Ratis must be stopped. */
    void install(CommittedState agreed) throws IOException {
        save();
        write(new MemberFile.Saved(new ReplicaState(agreed, saved.holding().end()), true));
        boolean wasFounded = applier.holding().agreed().founding().exists();
        applier.update(old -> agreed);
        if (!wasFounded) {
            close();
        }
    }

    void logWasDropped() throws IOException {
        write(new MemberFile.Saved(saved.holding(), false));
    }

    private void write(MemberFile.Saved next) throws IOException {
        file.save(next);
        saved = next;
    }

    @Override
    public void close() throws IOException {
        StoreReplica replica = applier.replica();
        if (replica != null) {
            stage.disconnectClients();
            applier.detach();
            try (Closeable store = stage::closeStore) {
                save(replica);
            }
        }
    }
}
