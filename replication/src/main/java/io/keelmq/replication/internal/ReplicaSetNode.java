package io.keelmq.replication.internal;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.common.internal.net.Endpoint;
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

/** Puts a node's parts together. */
public final class ReplicaSetNode implements ReplicaSet, Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaSetNode.class);

    private final ReplicaSetConfig settings;
    private final WakeUpSignal attention = new WakeUpSignal();
    private final NodeSupervisor supervisor = new NodeSupervisor(attention);
    private final PeerTls tls;
    private final EntryApplier applier;
    private final RaftLogFiles log;
    private final RatisServerManager servers;
    private final PeerMonitor survey;
    private final PeerClient copying;
    private final ReplicaStoreManager custody;
    private final ReplicaSetJoiner admission;
    private final LeaderLifecycle office;
    private final ReplicaSetAdmin changes;
    private final ReadBarrier confirmations;

    /** Starts nothing. */
    public ReplicaSetNode(ReplicaSetConfig settings, StoreConfig store, Disk disk, ReplicaHost stage)
            throws IOException {
        this.settings = settings;
        String node = settings.node();
        Path folder = new StorePaths(store.root()).raft();
        tls = new PeerTls(settings.tls());
        applier = new EntryApplier(node, attention);
        log = new RaftLogFiles(disk, folder.resolve("log"));
        PeerQueryHandler answers = new PeerQueryHandler(this::standing, applier);
        EntryApplier target = applier;
        servers = new RatisServerManager(settings, log, tls, () -> new ReplicaStateMachine(target, answers, attention));
        survey = new PeerMonitor(settings, applier, tls);
        copying = new PeerClient(tls, Duration.ofSeconds(10));
        custody = new ReplicaStoreManager(
                store,
                new MemberFile(disk, folder, node),
                stage,
                applier,
                new PeerLogFetcher(survey, copying, applier));
        admission = new ReplicaSetJoiner(
                node, servers, log, survey, applier, custody, new StorePaths(store.root()).damaged());
        office = new LeaderLifecycle(node, stage, applier, custody, survey, attention);
        changes = new ReplicaSetAdmin(node, survey, servers, applier);
        confirmations = new ReadBarrier(servers);
    }

    /** Returns once the store is open. It does not wait for the others. */
    public void start() throws IOException {
        requireFreePort();
        custody.start();
        LeaderStepDown abdication =
                new LeaderStepDown(servers, survey, () -> custody.isWhole() && !applier.isOutdated());

        supervisor
                .every(Duration.ZERO, office::leaveIfOver)
                .every(Duration.ZERO, applier::requireKnownEntries)
                .every(Duration.ZERO, admission::step)
                .every(Duration.ZERO, () -> {
                    if (!office.leads()) {
                        office.leaveIfOver();
                        custody.makeWhole(() -> !supervisor.isStopping());
                    }
                })
                .every(Duration.ZERO, () -> office.takeIfElected(servers.current()))
                .every(Duration.ofSeconds(1), this::saveAndPurge)
                .every(Duration.ofSeconds(5), tls::renew)
                .start();
        survey.start(() -> leader() != null, () -> {
            attention.raise();
            abdication.consider();
        });
    }

    private void requireFreePort() throws IOException {
        try (ServerSocket probe = new ServerSocket()) {
            probe.bind(settings.listen());
        } catch (IOException e) {
            throw new IOException(
                    "Cannot listen on %s (the port for the other nodes): %s. Stop the program that has it, or change raftPeers."
                            .formatted(Endpoint.of(settings.listen()), e.getMessage()),
                    e);
        }
    }

    private void saveAndPurge() throws IOException {
        custody.save();
        RatisServer consensus = servers.current();
        ReplicaState saved = custody.saved().holding();
        if (consensus != null && consensus.isAlive()) {
            consensus.flushRecord();
        }
        if (consensus != null && consensus.isAlive() && !saved.isLacking()) {
            long last = log.purgeable(
                    saved.agreed().index(), changes.isBusy() ? -1 : survey.indexEverywhere(), settings.maxLogBytes());
            if (last >= 0) {
                var unused = consensus.log().purge(last);
            }
        }
    }

    private NodeStatus standing() {
        RatisServer consensus = servers.current();
        StoreReplica replica = applier.replica();
        return new NodeStatus(
                applier.holding(),
                consensus != null && consensus.info().isLeader(),
                isLeader(),
                custody.isWhole(),
                consensus == null ? -1 : consensus.log().getStartIndex(),
                replica == null ? 0 : replica.start(),
                replica == null ? 0 : replica.commitPosition(),
                supervisor.problem());
    }

    @Override
    public boolean isLeader() {
        return office.leads();
    }

    /** The node that has begun to serve in the present term. */
    private @Nullable String leader() {
        RatisServer consensus = servers.current();
        LeaderEpoch reign = applier.holding().agreed().reign();
        boolean current = consensus != null
                && reign.node().equals(consensus.leader())
                && reign.term() == consensus.info().getCurrentTerm();
        return isLeader() || (current && !reign.node().equals(settings.node())) ? reign.node() : null;
    }

    @Override
    public CompletableFuture<Void> catchUp() {
        return confirmations.next();
    }

    @Override
    public List<String> leaderAddresses() {
        return confirmations.isConfirmed() && leader() != null
                ? applier.holding().agreed().reign().addresses()
                : List.of();
    }

    @Override
    public String unavailableReason() {
        String leader = leader();
        String problem = supervisor.problem();
        if (leader != null) {
            return settings.node() + " is a follower, and " + leader + " leads its group";
        }
        return problem.isEmpty()
                ? settings.node()
                        + " knows of no leader; its group has one only while a majority of its nodes reach each other"
                : settings.node() + " is not ready: " + problem;
    }

    @Override
    public ReplicaSetStatus status() {
        RatisServer consensus = servers.current();
        return new ReplicaSetStatus(
                settings.node(),
                leader(),
                consensus == null ? 0 : consensus.info().getCurrentTerm(),
                new NodeStatusTable(settings.node(), survey).nodes(standing(), consensus != null),
                changes.last());
    }

    @Override
    public void transferLeadership(@Nullable String node) {
        changes.handOver(node, successor -> supervisor.submit(() -> office.handOver(successor)));
    }

    @Override
    public void addNode(Peer node) {
        changes.add(node);
    }

    @Override
    public void removeNode(String node) {
        changes.remove(node);
    }

    @Override
    public void acceptLoss(String node) {
        if (!node.equals(settings.node())) {
            throw new ChangeRejectedException(
                    "this is " + settings.node() + "; send the request to " + node + " itself");
        }
        if (!admission.acceptLoss()) {
            throw new ChangeRejectedException(
                    node + " is not waiting with a damaged or missing Raft log, so there is no loss to accept");
        }
        attention.raise();
    }

    /** A leader hands over first, which spares the others an election. */
    @Override
    public void close() throws IOException {
        supervisor.stop();
        try (survey;
                copying;
                changes;
                custody) {
            try {
                office.leaveIfOver();
                if (isLeader()) {
                    office.handOver(null);
                }
            } catch (IOException e) {
                LOG.warn("Stopping without handing over: {}", e.getMessage());
            }
            try {
                servers.close();
            } catch (IOException e) { // its log is safe as after a crash
                LOG.warn("Stopping without waiting for Ratis");
            }
        }
    }
}
