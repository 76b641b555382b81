package io.keelmq.replication.internal;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.Zeros;
import io.keelmq.core.internal.cluster.Peer;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.repair.PeerLogSource;
import io.keelmq.store.internal.replica.StoreReplica;
import io.keelmq.store.internal.simulation.SimulatedHost;
import io.keelmq.store.internal.simulation.Violation;
import io.keelmq.store.internal.support.StorePaths;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Consumer;

/**
 * Runs one process of a node on a simulated machine. It wires the product's classes as {@link ReplicaSetNode} does,
 * with the {@link ConsensusModel} in place of Ratis, and runs their threads' work one step at a time.
 */
final class SimulatedNode implements ReplicaHost {
    interface Work {
        void run() throws IOException;
    }

    final String id;
    final SimulatedHost host;
    final EntryApplier applier;

    /** Null while the store is closed. */
    MessageStore store;

    /** Whether the process is in the middle of a step of its supervisor, a client or its store. */
    boolean busy;

    private final StoreConfig config;
    private final ConsensusModel consensus;
    private final Consumer<String> trace;
    private final Disk disk;
    private final PeerClient client;
    private final PeerMonitor monitor;
    private final WakeUpSignal wakeUp = new WakeUpSignal();
    private ReplicaStoreManager storeManager;
    private LeaderLifecycle lifecycle;
    private boolean applying;
    private boolean supervising;
    private boolean serving;

    /** Null while Raft is stopped. */
    private ConsensusModel.Member raft;

    SimulatedNode(
            String id,
            List<Peer> peers,
            StoreConfig config,
            SimulatedHost host,
            ConsensusModel consensus,
            PeerClient client,
            Runnable whileSupervisorWaits,
            Consumer<String> trace) {
        this.id = id;
        this.config = config;
        this.host = host;
        this.consensus = consensus;
        this.client = client;
        this.trace = trace;
        disk = host.startProcess(new StorePaths(config.root()), () -> {
            if (supervising && !applying) {
                whileSupervisorWaits.run();
            }
        });
        applier = new EntryApplier(id, wakeUp);
        monitor = new PeerMonitor(
                new ReplicaSetConfig(id, peers, InetSocketAddress.createUnresolved(id, 1), 0, null), applier, client);
    }

    /** A process that cannot open its store exits. */
    void start(boolean hasRaftLog) {
        boolean started = attempt(() -> {
            MemberFile file = new MemberFile(disk, new StorePaths(config.root()).raft(), id);
            storeManager =
                    new ReplicaStoreManager(config, file, this, applier, new PeerLogFetcher(monitor, client, applier));
            lifecycle = new LeaderLifecycle(id, this, applier, storeManager, monitor, wakeUp);
            storeManager.start();
        });
        if (!started) {
            host.kill();
            leaveRaft();
        } else if (hasRaftLog) {
            raft = consensus.join(id);
        }
    }

    /** Returns whether the work succeeded. Faults cause I/O errors, so only other exceptions fail the simulation. */
    boolean attempt(Work work) {
        boolean[] succeeded = {false};
        if (!host.isDead()) {
            host.run(() -> {
                try {
                    work.run();
                    succeeded[0] = true;
                } catch (IOException e) {
                    trace.accept("  " + id + ": " + e.getMessage());
                }
            });
        }
        if (host.isDead()) {
            leaveRaft();
        }
        return succeeded[0] && !host.isDead();
    }

    /** Like {@link #attempt}, but does nothing while the process is in the middle of another step. */
    void step(Work work) {
        if (!busy) {
            busy = true;
            attempt(work);
            busy = false;
        }
    }

    private void supervise(Work work) {
        step(() -> {
            supervising = true;
            try {
                work.run();
            } finally {
                supervising = false;
            }
        });
    }

    void leaveRaft() {
        raft = null;
        consensus.leave(id);
    }

    ConsensusModel.Member raft() {
        return raft;
    }

    /** Whether clients can reach it. It may have lost its leadership without knowing it. */
    boolean isServing() {
        return serving && !host.isDead();
    }

    boolean isComplete() {
        return !host.isDead() && raft != null && storeManager.isComplete();
    }

    void applyOne() {
        ConsensusModel.Member member = raft;
        long index = applier.state().committed().index() + 1;
        ConsensusModel.Entry entry = member == null || applying ? null : consensus.entryFor(member, index);
        if (entry == null) {
            return;
        }
        applying = true;
        attempt(() -> {
            EntryApplier.Outcome outcome = EntryApplier.Outcome.IGNORED;
            if (entry.content() == null) {
                applier.update(committed -> committed.at(entry.term(), index));
            } else {
                outcome = applier.tryApply(entry.term(), index, entry.content());
            }
            if (outcome != EntryApplier.Outcome.BLOCKED) {
                member.applied(entry, outcome == EntryApplier.Outcome.ACCEPTED);
            }
        });
        applying = false;
    }

    void changeRole() {
        supervise(() -> lifecycle.endEpochIfLost());
        supervise(() -> {
            if (!lifecycle.isLeader()) {
                lifecycle.endEpochIfLost();
                storeManager.makeComplete(() -> true);
            }
        });
        supervise(() -> lifecycle.beginEpochIfElected(raft));
    }

    void save() {
        supervise(() -> storeManager.save());
    }

    void flushLog() {
        supervise(() -> storeManager.flushIfLarge());
    }

    void handOver() {
        supervise(() -> lifecycle.transferLeadership(null));
    }

    /**
     * Replaces the Raft log by the leader's state, as {@link ReplicaSetJoiner} does when the leader has purged entries
     * that this node needs, or when this node was wiped. A wiped node copies the CommitLog before it votes.
     */
    void installSnapshot() {
        if (busy || host.isDead() || lifecycle.isLeader()) {
            return;
        }
        boolean hadRaftLog = raft != null;
        leaveRaft();
        supervise(() -> {
            lifecycle.endEpochIfLost();
            boolean hasIdentity = applier.state().committed().identity().exists();
            CommittedState state = hadRaftLog || !hasIdentity || storeManager.isComplete()
                    ? monitor.fetchLeaderState().orElse(null)
                    : null;
            if (state != null && state.index() >= applier.state().committed().index()) {
                trace.accept("  " + id + " installs entry " + state.index());
                storeManager.install(state);
                if (hasIdentity) {
                    storeManager.raftLogWasDeleted();
                    raft = consensus.join(id);
                }
            }
        });
        if (hadRaftLog && raft == null && !host.isDead()) {
            raft = consensus.join(id);
        }
    }

    PeerQueryHandler queryHandler() {
        StoreReplica replica = applier.replica();
        return new PeerQueryHandler(
                () -> new NodeStatus(
                        applier.state(),
                        raft != null && raft.isLeader(),
                        lifecycle.isLeader(),
                        storeManager.isComplete(),
                        0,
                        replica == null ? 0 : replica.start(),
                        replica == null ? 0 : replica.commitPosition(),
                        ""),
                applier);
    }

    /** Checks the committed part of the CommitLog against the model. */
    void audit() {
        if (store != null) {
            step(() -> consensus.commitLog.compare(id, store.replica()));
        }
    }

    void exit() {
        host.kill();
        leaveRaft();
        try {
            monitor.close();
        } catch (IOException e) {
            throw new Violation("the monitor did not stop", e);
        }
    }

    @Override
    public StoreReplica openStore(long commitPosition, PeerLogSource peers) throws IOException {
        trace.accept("  " + id + " opens its store at " + commitPosition);
        store = MessageStore.openSteppedReplica(config, disk, host.time(), commitPosition, peers);
        StoreReplica replica = store.replica();
        // The other nodes would repair it, and so hide a missing flush.
        Violation.unless(!replica.hasDamage(), "the CommitLog of %s is damaged", id);
        consensus.commitLog.compare(id, replica);
        requireNothingAfter(replica.end());
        return replica;
    }

    /** Uncommitted records that stay in the files would come back if the node became a single broker again. */
    private void requireNothingAfter(long end) throws IOException {
        for (String name : disk.list(config.logDirectory())) {
            if (name.matches("\\d{20}")) {
                try (DiskFile file = disk.openToRead(config.logDirectory().resolve(name))) {
                    long from = Math.max(0, end - Long.parseLong(name));
                    boolean erased = from >= file.size() || Zeros.isAllZero(file, from, file.size());
                    Violation.unless(erased, "the CommitLog of %s has bytes after its end at %d", id, end);
                }
            }
        }
    }

    @Override
    public List<String> clientAddresses() {
        return List.of(id);
    }

    @Override
    public void becomeLeader(long term) {
        trace.accept("  " + id + " leads in term " + term);
        serving = true;
    }

    @Override
    public void disconnectClients() {
        serving = false;
    }

    @Override
    public void closeStore() throws IOException {
        MessageStore closing = store;
        store = null;
        closing.close();
    }
}
