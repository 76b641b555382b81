package io.keelmq.replication.internal;

import io.keelmq.core.internal.cluster.Peer;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.stream.Collectors;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts and stops this node's Ratis server, either as a member of the replica set or as a non-voting standby.
 * Supervisor thread only, except {@link #current}.
 */
final class RatisServerManager implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(RatisServerManager.class);

    /** gRPC logs through the JDK, which would print its notices to the console. The field keeps the level in force. */
    private static final java.util.logging.Logger GRPC_LOG =
            java.util.logging.Logger.getLogger("org.apache.ratis.thirdparty.io.grpc");

    private static final int STOP_MILLIS = 15_000;

    private final ReplicaSetConfig settings;
    private final RaftLogFiles files;
    private final PeerTls tls;
    private final Supplier<ReplicaStateMachine> stateMachines;
    private final StandbyReason standbyReason = new StandbyReason();
    private volatile @Nullable RatisServer ratis;
    private @Nullable RaftServer standby;
    private @Nullable Thread stopping;

    RatisServerManager(
            ReplicaSetConfig settings, RaftLogFiles files, PeerTls tls, Supplier<ReplicaStateMachine> stateMachines) {
        this.settings = settings;
        this.files = files;
        this.tls = tls;
        this.stateMachines = stateMachines;
        GRPC_LOG.setLevel(Level.WARNING);
        ExitUtils.disableSystemExit(); // otherwise Ratis exits the JVM if its port is taken
    }

    /** The running server; null while the node is stopped or on standby. Thread-safe. */
    @Nullable
    RatisServer current() {
        return ratis;
    }

    /**
     * Runs a server that belongs to no Raft group. It cannot vote, but its rejections show the other nodes that this
     * node is up.
     *
     * @param reason see {@link StandbyReason#set}
     */
    void startStandby(@Nullable String reason) throws IOException {
        standbyReason.set(reason);
        if (standby == null) {
            close();
            Parameters parameters = tls.parameters();
            standbyReason.addTo(parameters);
            standby = start(null, stateMachines.get(), parameters);
        }
    }

    /** Runs a server as a member of the replica set. An existing Raft log must have passed {@link RaftLogRecovery}. */
    void startMember(List<Peer> members) throws IOException {
        close();
        files.flush();
        files.deleteCachedMembers();
        ReplicaStateMachine stateMachine = stateMachines.get();
        // Without members, Ratis waits for a leader to add it.
        List<Peer> known =
                members.stream().anyMatch(member -> member.id().equals(settings.node())) ? members : List.of();
        FlushRecorder recorder = new FlushRecorder(files);
        stateMachine.recordWith(recorder);
        try {
            ratis = new RatisServer(
                    start(RatisConfig.groupOf(known), stateMachine, tls.parameters()), stateMachine, recorder);
        } catch (IOException | RuntimeException e) {
            recorder.close();
            throw e;
        }
    }

    private RaftServer start(@Nullable RaftGroup group, ReplicaStateMachine stateMachine, Parameters parameters)
            throws IOException {
        RaftProperties properties = RatisConfig.forServer(
                settings.listen(), group == null ? files.folder().resolveSibling("none") : files.folder());
        Set<Thread> earlier = cacheThreads();
        RaftServer server = RaftServer.newBuilder()
                .setServerId(RaftPeerId.valueOf(settings.node()))
                .setGroup(group)
                .setOption(RaftStorage.StartupOption.RECOVER)
                .setStateMachine(stateMachine)
                .setProperties(properties)
                .setParameters(parameters)
                .build();
        try {
            server.start();
            return server;
        } catch (IOException | RuntimeException e) {
            stateMachine.abandon();
            // Ratis 3.3.0 never closes a log that failed to open. Its thread would keep the 17 MiB write buffer
            // reachable.
            cacheThreads().stream().filter(thread -> !earlier.contains(thread)).forEach(Thread::interrupt);
            server.close();
            throw new IOException("Ratis did not start: " + Throwables.describe(e), e);
        }
    }

    private Set<Thread> cacheThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith(settings.node() + "@")
                        && thread.getName().contains("-cacheEviction"))
                .collect(Collectors.toSet());
    }

    /**
     * Throws if Ratis does not stop in time. No new server starts until it has stopped, because it may still use the
     * files.
     */
    @Override
    public void close() throws IOException {
        RatisServer member = ratis;
        RaftServer standbyServer = standby;
        ratis = null;
        standby = null;
        if (member != null || standbyServer != null) {
            stopping = new Thread(() -> stop(member, standbyServer), "keel-ratis-stop");
            stopping.setDaemon(true);
            stopping.start();
        }
        awaitStop();
    }

    private static void stop(@Nullable RatisServer member, @Nullable RaftServer standbyServer) {
        try (member;
                standbyServer) {
            LOG.debug("Stopping Ratis");
        } catch (IOException e) {
            LOG.warn("Ratis did not stop cleanly: {}", Throwables.describe(e));
        }
    }

    private void awaitStop() throws IOException {
        Thread thread = stopping;
        if (thread == null) {
            return;
        }
        try {
            thread.join(STOP_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (thread.isAlive()) {
            LOG.warn("Ratis does not stop; it waits at {}", Arrays.toString(thread.getStackTrace()));
            throw new IOException("Ratis does not stop, so this node needs a restart");
        }
        stopping = null;
    }
}
