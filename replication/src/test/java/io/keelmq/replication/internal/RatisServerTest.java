package io.keelmq.replication.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.core.internal.cluster.Peer;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.raftlog.RaftLogBase;
import org.apache.ratis.util.AutoCloseableLock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests how a Ratis server stops, times out and handles entries that it cannot apply. */
class RatisServerTest {
    private static final String NODE = "stopping";

    @TempDir
    Path folder;

    private ReplicaStateMachine stateMachine;
    private final WakeUpSignal wakeUp = new WakeUpSignal();
    private final EntryApplier applier = new EntryApplier(NODE, wakeUp);

    /** The names that a directory had when it was flushed. */
    private final Set<String> durableNames = ConcurrentHashMap.newKeySet();

    private final Disk disk = (Disk) Proxy.newProxyInstance(
            Disk.class.getClassLoader(), new Class<?>[] {Disk.class}, (proxy, method, arguments) -> {
                if (method.getName().equals("flushDirectory")) {
                    durableNames.addAll(SystemDisk.INSTANCE.list((Path) arguments[0]));
                }
                try {
                    return method.invoke(SystemDisk.INSTANCE, arguments);
                } catch (InvocationTargetException e) {
                    throw e.getCause();
                }
            });

    /** No other node ever responds, so the server becomes leader only if it is the only member. */
    private RatisServer start(String... nodes) throws IOException {
        List<Peer> peers = Stream.of(nodes)
                .map(id -> new Peer(id, new Endpoint("127.0.0.1", 1)))
                .toList();
        ReplicaSetConfig settings = new ReplicaSetConfig(
                NODE, peers, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1 << 20, null);
        stateMachine = new ReplicaStateMachine(applier, new PeerQueryHandler(() -> null, applier), wakeUp);
        RatisServerManager servers =
                new RatisServerManager(settings, new RaftLogFiles(disk, folder), new PeerTls(null), () -> stateMachine);
        servers.startMember(peers);
        return servers.current();
    }

    private static boolean isIn(Thread thread, String method) {
        return Stream.of(thread.getStackTrace())
                .anyMatch(frame -> frame.getMethodName().equals(method));
    }

    @Test
    void theServerStopsAlthoughANewTermHasJustWokenTheEvictionThread() throws Exception {
        RatisServer ratis = start(NODE, "other");
        RaftLogBase log = (RaftLogBase) ratis.log();
        Thread trimming = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches(NODE + "@.*cacheEviction.*"))
                .findAny()
                .orElseThrow();
        await().until(() -> isIn(trimming, "await"));
        FutureTask<Void> closing = new FutureTask<>(() -> {
            ratis.close();
            return null;
        });

        try (AutoCloseableLock held = log.writeLock()) {
            for (int term = 1; term <= 2; term++) {
                append(log, term);
            }
            Thread closer = new Thread(closing);
            closer.setDaemon(true);
            closer.start();
            await().until(() -> Thread.getAllStackTraces().keySet().stream()
                    .anyMatch(thread -> isIn(thread, "close") && isIn(thread, "writeLock")));
            append(log, 3); // a second closed segment is more than the cache keeps
            await().until(() -> !trimming.isAlive() || isIn(trimming, "writeLock"));
        }

        assertThat(closing).succeedsWithin(Duration.ofSeconds(20));
    }

    @Test
    void theNameOfANewSegmentIsDurableBeforeItsFirstEntryCountsAsFlushed() throws IOException {
        try (RatisServer ratis = start(NODE, "other")) {
            for (int index = 0; index < 3; index++) {
                ratis.log().appendEntry(entry(index + 1, index)).join(); // each new term starts a segment

                assertThat(durableNames).contains("log_inprogress_" + index);
            }
        }
    }

    @Test
    void aSegmentThatIsTruncatedAwayAndCreatedAgainIsMadeDurableAgain() throws IOException {
        try (RatisServer ratis = start(NODE, "other")) {
            ratis.log().appendEntry(entry(1, 0)).join();
            ratis.log().appendEntry(entry(2, 1)).join();
            ratis.log().truncate(1).join();
            durableNames.clear();

            ratis.log().appendEntry(entry(3, 1)).join();

            assertThat(durableNames).contains("log_inprogress_1");
        }
    }

    @Test
    void theDirectoryIsFlushedUntilATruncatedEntryHasBeenReplaced() throws IOException {
        try (RatisServer ratis = start(NODE, "other")) {
            ratis.log().appendEntry(entry(1, 0)).join();
            stateMachine.truncate(0).join();
            stateMachine.flush(0).join(); // an older write, before Ratis has deleted the segment
            durableNames.clear();

            stateMachine.flush(0).join();
            assertThat(durableNames).contains("log_inprogress_0");

            stateMachine.recordFlushed(0, Long.MAX_VALUE);
            durableNames.clear();
            stateMachine.flush(1).join();
            assertThat(durableNames).isEmpty();
        }
    }

    @Test
    void aLeaderWhoseLogHasFailedNoLongerCountsAsTheLeader() throws IOException {
        try (RatisServer ratis = start(NODE)) {
            await().until(ratis::isLeader);
            stateMachine.notifyLogFailed(new IOException("Input/output error"), null);
            assertThat(ratis.isLeader()).isFalse();
        }
    }

    @Test
    void anEntryThatIsNotAppliedInTimeHasFailed() throws IOException {
        try (RatisServer ratis = start(NODE)) {
            await().until(ratis.info()::isLeaderReady);
            assertThat(ratis.submit(new RaftEntry.NoOp(), Duration.ofMinutes(1)).join())
                    .isTrue();

            RaftEntry forAClosedStore = new RaftEntry.Records(7, 0, ByteBuffer.allocate(10));
            applier.update(committed -> committed.after(
                    committed.term(),
                    committed.index(),
                    new RaftEntry.BeginEpoch(ClusterIdentity.NONE, new LeaderEpoch(7, NODE, 1, List.of()))));
            assertThat(ratis.submit(forAClosedStore, Duration.ofMillis(100)))
                    .succeedsWithin(Duration.ofSeconds(20))
                    .isEqualTo(false);
        }
    }

    @Test
    void anEntryFromALaterVersionStopsTheNodeAndSaysWhy() throws IOException {
        assertThat(RaftEntry.decode(ByteBuffer.wrap(new byte[] {RaftEntry.NO_OP, 0})))
                .isNull();
        try (RatisServer ratis = start(NODE)) {
            await().until(() ->
                    ratis.info().isLeaderReady() && applier.state().committed().index() >= 0);
            long before = applier.state().committed().index();
            LocalRaftClient localClient =
                    new LocalRaftClient(stateMachine.getServer().join().getDivision(RatisConfig.GROUP));
            for (byte[] entry : List.of(new byte[] {99}, new RaftEntry.NoOp().encode())) {
                var unused = localClient.call(entry, RaftClientRequest.writeRequestType());
            }

            await().untilAsserted(() ->
                    assertThatThrownBy(applier::requireKnownEntries).hasMessageContaining("upgrade this node"));
            await().until(() -> ratis.log().getLastCommittedIndex() == before + 2);
            assertThat(ratis.isAlive()).isTrue();
            assertThat(applier.state().committed().index()).isEqualTo(before);
        }
    }

    @Test
    void aFollowerTakesEntriesAgainAfterItHasFailedToAppendOne() throws IOException {
        try (RatisServer ratis = start(NODE, "other")) {
            offer(entry(2, 0));
            assertThatThrownBy(() -> offer(entry(1, 1))).hasStackTraceContaining("term");

            offer(entry(2, 1));

            assertThat(ratis.log().getNextIndex()).isEqualTo(2);
        }
    }

    /** Sends the entry as the leader of term 2 would. */
    private void offer(LogEntryProto entry) throws IOException {
        var request = RaftProtos.AppendEntriesRequestProto.newBuilder()
                .setServerRequest(RaftProtos.RaftRpcRequestProto.newBuilder()
                        .setRequestorId(RaftPeerId.valueOf("other").toByteString())
                        .setReplyId(RaftPeerId.valueOf(NODE).toByteString())
                        .setRaftGroupId(
                                RaftProtos.RaftGroupIdProto.newBuilder().setId(RatisConfig.GROUP.toByteString())))
                .setLeaderTerm(2)
                .setLeaderCommit(-1)
                .addEntries(entry);
        if (entry.getIndex() > 0) {
            request.setPreviousLog(
                    RaftProtos.TermIndexProto.newBuilder().setTerm(2).setIndex(entry.getIndex() - 1));
        }
        var unused = stateMachine.getServer().join().appendEntries(request.build());
    }

    private static LogEntryProto entry(int term, long index) {
        return LogEntryProto.newBuilder()
                .setTerm(term)
                .setIndex(index)
                .setMetadataEntry(RaftProtos.MetadataProto.getDefaultInstance())
                .build();
    }

    private static void append(RaftLogBase log, int term) {
        var unused = log.appendEntry(entry(term, term - 1L));
    }
}
