package io.keelmq.replication.internal;

import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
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

/** The node's Ratis server, which is replaced when the node takes on a snapshot. One thread, but for {@link #current}. */
final class RatisServerManager implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(RatisServerManager.class);
    private static final int STOP_MILLIS = 15_000;

    private final ReplicaSetConfig settings;
    private final RaftLogFiles files;
    private final PeerTls tls;
    private final Supplier<ReplicaStateMachine> machines;
    private final StandbyReason notice = new StandbyReason();
    private volatile @Nullable RatisServer consensus;
    private @Nullable RaftServer waiting;
    private @Nullable Thread stopping;

    RatisServerManager(
            ReplicaSetConfig settings, RaftLogFiles files, PeerTls tls, Supplier<ReplicaStateMachine> machines) {
        this.settings = settings;
        this.files = files;
        this.tls = tls;
        this.machines = machines;
        ExitUtils.disableSystemExit(); // or Ratis would end the JVM if its port is taken
    }

    /** Null unless the node takes part. Any thread. */
    @Nullable
    RatisServer current() {
        return consensus;
    }

    /**
     * Runs a server without the group. It cannot vote, and others see from its refusals that this node is there.
     *
     * @param reason as for {@link StandbyReason#set}
     */
    void showWaiting(@Nullable String reason) throws IOException {
        notice.set(reason);
        if (waiting == null) {
            close();
            Parameters parameters = tls.parameters();
            notice.addTo(parameters);
            waiting = start(null, machines.get(), parameters);
        }
    }

    /** A log that exists must have passed {@link RaftLogRecovery}. */
    void takePart(List<Peer> members) throws IOException {
        close();
        files.force();
        files.deleteCachedMembers();
        ReplicaStateMachine machine = machines.get();
        // Without members, Ratis waits for a leader to add it.
        List<Peer> known =
                members.stream().anyMatch(member -> member.id().equals(settings.node())) ? members : List.of();
        FlushRecorder recorder = new FlushRecorder(files);
        machine.recordWith(recorder);
        try {
            consensus =
                    new RatisServer(start(RatisConfig.groupOf(known), machine, tls.parameters()), machine, recorder);
        } catch (IOException | RuntimeException e) {
            recorder.close();
            throw e;
        }
    }

    private RaftServer start(@Nullable RaftGroup group, ReplicaStateMachine machine, Parameters parameters)
            throws IOException {
        RaftProperties properties = RatisConfig.forServer(
                settings.listen(), group == null ? files.folder().resolveSibling("none") : files.folder());
        Set<Thread> earlier = cacheThreads();
        RaftServer server = RaftServer.newBuilder()
                .setServerId(RaftPeerId.valueOf(settings.node()))
                .setGroup(group)
                .setOption(RaftStorage.StartupOption.RECOVER)
                .setStateMachine(machine)
                .setProperties(properties)
                .setParameters(parameters)
                .build();
        try {
            server.start();
            return server;
        } catch (IOException | RuntimeException e) {
            machine.abandon();
            // Ratis 3.2.2 never closes a log that failed to open. Its thread would keep the 17 MiB write buffer
            // reachable.
            cacheThreads().stream().filter(thread -> !earlier.contains(thread)).forEach(Thread::interrupt);
            server.close();
            throw new IOException("Ratis has not started: " + Throwables.describe(e), e);
        }
    }

    private Set<Thread> cacheThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith(settings.node() + "@")
                        && thread.getName().contains("-cacheEviction"))
                .collect(Collectors.toSet());
    }

    /** Throws if Ratis does not stop in time. No other server starts until it has, as it may still use its files. */
    @Override
    public void close() throws IOException {
        RatisServer member = consensus;
        RaftServer empty = waiting;
        consensus = null;
        waiting = null;
        if (member != null || empty != null) {
            stopping = new Thread(() -> stop(member, empty), "keel-ratis-stop");
            stopping.setDaemon(true);
            stopping.start();
        }
        awaitStop();
    }

    private static void stop(@Nullable RatisServer member, @Nullable RaftServer empty) {
        try (member;
                empty) {
            LOG.debug("Stopping Ratis");
        } catch (IOException e) {
            LOG.warn("Ratis has not stopped cleanly: {}", Throwables.describe(e));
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
