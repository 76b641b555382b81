package io.keelmq.replication.internal;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.core.internal.cluster.ChangeRejectedException;
import io.keelmq.core.internal.cluster.Peer;
import io.keelmq.core.internal.cluster.ReplicaSet;
import io.keelmq.core.internal.cluster.ReplicaSetStatus;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.replica.StoreReplica;
import io.keelmq.store.internal.support.StorePaths;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.Closeable;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Wires together the parts of one Raft node, and implements {@link ReplicaSet} with them. This is the module's entry
 * point.
 */
public final class ReplicaSetNode implements ReplicaSet, Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaSetNode.class);

    private final ReplicaSetConfig settings;
    private final WakeUpSignal wakeUp = new WakeUpSignal();
    private final NodeSupervisor supervisor = new NodeSupervisor(wakeUp);
    private final PeerTls tls;
    private final EntryApplier applier;
    private final RaftLogFiles log;
    private final RatisServerManager servers;
    private final PeerMonitor monitor;
    private final PeerClient copyClient;
    private final ReplicaStoreManager storeManager;
    private final ReplicaSetJoiner joiner;
    private final LeaderLifecycle leaderLifecycle;
    private final ReplicaSetAdmin admin;
    private final ReadBarrier readBarrier;

    /** Only wires the parts; {@link #start} starts them. */
    public ReplicaSetNode(ReplicaSetConfig settings, StoreConfig store, Disk disk, ReplicaHost host)
            throws IOException {
        this.settings = settings;
        String node = settings.node();
        Path folder = new StorePaths(store.root()).raft();
        tls = new PeerTls(settings.tls());
        applier = new EntryApplier(node, wakeUp);
        log = new RaftLogFiles(disk, folder.resolve("log"));
        PeerQueryHandler queryHandler = new PeerQueryHandler(this::ownStatus, applier);
        EntryApplier target = applier;
        servers =
                new RatisServerManager(settings, log, tls, () -> new ReplicaStateMachine(target, queryHandler, wakeUp));
        monitor = new PeerMonitor(settings, applier, new RatisPeerClient(tls, Duration.ofSeconds(1), System::nanoTime));
        copyClient = new RatisPeerClient(tls, Duration.ofSeconds(10), System::nanoTime);
        storeManager = new ReplicaStoreManager(
                store,
                new MemberFile(disk, folder, node),
                host,
                applier,
                new PeerLogFetcher(monitor, copyClient, applier));
        joiner = new ReplicaSetJoiner(
                node, servers, log, monitor, applier, storeManager, new StorePaths(store.root()).damaged());
        leaderLifecycle = new LeaderLifecycle(node, host, applier, storeManager, monitor, wakeUp);
        admin = new ReplicaSetAdmin(node, monitor, servers, applier);
        readBarrier = new ReadBarrier(servers, () -> leader() != null);
    }

    /** Returns once the store is open, without waiting for the other nodes. */
    public void start() throws IOException {
        requireFreePort();
        storeManager.start();
        LeaderStepDown stepDown =
                new LeaderStepDown(servers, monitor, () -> storeManager.isComplete() && !applier.isAtUnknownEntry());

        supervisor
                .every(Duration.ZERO, leaderLifecycle::endEpochIfLost)
                .every(Duration.ZERO, leaderLifecycle::requireDiskSpace)
                .every(Duration.ZERO, applier::requireKnownEntries)
                .every(Duration.ZERO, joiner::step)
                .every(Duration.ZERO, () -> {
                    if (!leaderLifecycle.isLeader()) {
                        leaderLifecycle.endEpochIfLost();
                        storeManager.makeComplete(() -> !supervisor.isStopping());
                    }
                })
                .every(Duration.ZERO, () -> leaderLifecycle.beginEpochIfElected(servers.current()))
                .every(Duration.ZERO, readBarrier::watchLeader)
                .every(Duration.ZERO, storeManager::flushIfLarge)
                .every(Duration.ofSeconds(1), this::saveAndPurge)
                .every(Duration.ofSeconds(5), tls::renew)
                .start();
        monitor.start(() -> leader() != null, () -> {
            wakeUp.raise();
            stepDown.stepDownIfNeeded();
        });
    }

    private void requireFreePort() throws IOException {
        try (ServerSocket probe = new ServerSocket()) {
            probe.bind(settings.listen());
        } catch (IOException e) {
            throw new IOException(
                    "Cannot listen on %s (the Raft port): %s. Stop the program that has it, or change raftPeers."
                            .formatted(Endpoint.of(settings.listen()), e.getMessage()),
                    e);
        }
    }

    private void saveAndPurge() throws IOException {
        storeManager.save();
        RatisServer ratis = servers.current();
        ReplicaState saved = storeManager.saved().state();
        if (ratis != null && ratis.isAlive()) {
            ratis.flushRecord();
        }
        if (ratis != null && ratis.isAlive() && !saved.isBehindCommitPosition()) {
            long last = log.purgeable(
                    saved.committed().index(), admin.isBusy() ? -1 : monitor.indexEverywhere(), settings.maxLogBytes());
            if (last >= 0) {
                var unused = ratis.log().purge(last);
            }
        }
    }

    private NodeStatus ownStatus() {
        RatisServer ratis = servers.current();
        StoreReplica replica = applier.replica();
        return new NodeStatus(
                applier.state(),
                ratis != null && ratis.isLeader(),
                isLeader(),
                storeManager.isComplete(),
                ratis == null ? -1 : ratis.log().getStartIndex(),
                replica == null ? 0 : replica.start(),
                replica == null ? 0 : replica.commitPosition(),
                supervisor.problem());
    }

    @Override
    public boolean isLeader() {
        return leaderLifecycle.isLeader();
    }

    /** The node that has started a leader epoch in the current term; null if none has. */
    private @Nullable String leader() {
        RatisServer ratis = servers.current();
        LeaderEpoch epoch = applier.state().committed().epoch();
        boolean current = ratis != null && epoch.node().equals(ratis.leader()) && epoch.term() == ratis.term();
        return isLeader() || (current && !epoch.node().equals(settings.node())) ? epoch.node() : null;
    }

    @Override
    public CompletableFuture<Void> catchUp() {
        return readBarrier.next();
    }

    @Override
    public List<String> leaderAddresses() {
        return readBarrier.isConfirmed() && leader() != null
                ? applier.state().committed().epoch().addresses()
                : List.of();
    }

    @Override
    public String unavailableReason() {
        String leader = leader();
        String problem = supervisor.problem();
        if (leader != null) {
            return settings.node() + " is a follower, and " + leader + " leads its replica set";
        }
        return problem.isEmpty()
                ? settings.node()
                        + " knows of no leader; its replica set has one only while a majority of its nodes reach each other"
                : settings.node() + " is not ready: " + problem;
    }

    @Override
    public ReplicaSetStatus status() {
        RatisServer ratis = servers.current();
        return new ReplicaSetStatus(
                settings.node(),
                leader(),
                ratis == null ? 0 : ratis.term(),
                new NodeStatusTable(settings.node(), monitor).nodes(ownStatus(), ratis != null),
                admin.last());
    }

    @Override
    public void transferLeadership(@Nullable String node) {
        admin.transferLeadership(
                node, successor -> supervisor.submit(() -> leaderLifecycle.transferLeadership(successor)));
    }

    @Override
    public void addNode(Peer node) {
        admin.add(node);
    }

    @Override
    public void removeNode(String node) {
        admin.remove(node);
    }

    @Override
    public void acceptLoss(String node) {
        if (!node.equals(settings.node())) {
            throw new ChangeRejectedException(
                    "this is " + settings.node() + "; send the request to " + node + " itself");
        }
        if (!joiner.acceptLoss()) {
            throw new ChangeRejectedException(
                    node + " is not waiting with a damaged or missing Raft log, so there is no loss to accept");
        }
        wakeUp.raise();
    }

    /** A leader transfers leadership first, which saves the other nodes an election. */
    @Override
    public void close() throws IOException {
        supervisor.stop();
        try (monitor;
                copyClient;
                admin;
                storeManager) {
            try {
                leaderLifecycle.endEpochIfLost();
                if (isLeader()) {
                    leaderLifecycle.transferLeadership(null);
                }
            } catch (IOException e) {
                LOG.warn("Stopping without transferring leadership: {}", e.getMessage());
            }
            try {
                servers.close();
            } catch (IOException e) { // the Raft log is as safe as after a crash
                LOG.warn("Stopping without waiting for Ratis");
            }
        }
    }
}
