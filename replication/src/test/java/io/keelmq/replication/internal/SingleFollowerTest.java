package io.keelmq.replication.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.core.internal.cluster.Peer;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests a leader that has started from a snapshot and depends on every response of its only follower. */
@Tag("slow")
class SingleFollowerTest {
    private static final String NODE = "leader";
    private static final long SNAPSHOT_INDEX = 40;
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    @TempDir
    Path folder;

    private final FakeFollower follower;
    private final WakeUpSignal wakeUp = new WakeUpSignal();
    private final EntryApplier applier = new EntryApplier(NODE, wakeUp);
    private RatisServerManager servers;

    SingleFollowerTest() throws IOException {
        follower = new FakeFollower(SNAPSHOT_INDEX);
        applier.update(committed -> committed.at(1, SNAPSHOT_INDEX));
    }

    @AfterEach
    void stop() throws IOException {
        follower.close();
        servers.close();
    }

    private RatisServer start() throws IOException {
        List<Peer> peers = List.of(new Peer(NODE, new Endpoint("127.0.0.1", 1)), follower.peer());
        servers = new RatisServerManager(
                new ReplicaSetConfig(
                        NODE, peers, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1 << 20, null),
                new RaftLogFiles(SystemDisk.INSTANCE, folder),
                new PeerTls(null),
                () -> new ReplicaStateMachine(applier, new PeerQueryHandler(() -> null, applier), wakeUp));
        servers.startMember(peers);
        return servers.current();
    }

    private RatisServer awaitReadyLeader() throws IOException {
        RatisServer leader = start();
        await().atMost(TIMEOUT).until(leader.info()::isLeaderReady);
        return leader;
    }

    /** Returns the term in which the fault happened. */
    private long awaitFault() {
        return await().atMost(TIMEOUT).until(follower::termOfFault, term -> term > 0);
    }

    private static void breakConnection(StreamObserver<?> replies) {
        replies.onError(Status.UNAVAILABLE.asException());
    }

    @Test
    void anEntryIsCommittedInItsTermAlthoughItsResponseIsLost() throws IOException {
        RatisServer leader = awaitReadyLeader();
        follower.onNextEntries(true, SingleFollowerTest::breakConnection);

        assertThat(leader.submit(new RaftEntry.NoOp(), TIMEOUT).join()).isTrue();

        assertThat(leader.isLeaderIn(awaitFault())).isTrue();
    }

    @Test
    void theLeaderGetsReadyAlthoughTheResponseToItsFirstEntryIsLost() throws IOException {
        follower.onNextEntries(true, SingleFollowerTest::breakConnection);

        RatisServer leader = awaitReadyLeader();

        assertThat(leader.info().getCurrentTerm()).isGreaterThan(awaitFault());
        assertThat(leader.log().getLastCommittedIndex()).isGreaterThan(SNAPSHOT_INDEX);
    }

    @Test
    void aNewLeaderWaitsForAResponseThatMayOnlyBeLate() throws IOException {
        follower.onNextEntries(true, stillFlushing -> {});

        RatisServer leader = start();

        long term = awaitFault();
        await().during(Duration.ofSeconds(5)).atMost(Duration.ofSeconds(10)).until(() -> leader.isLeaderIn(term));
    }

    @Test
    void aNewLeaderDoesNotWaitForEverForTheResponseToItsFirstEntry() throws IOException {
        follower.onNextEntries(true, neverResponds -> {});

        RatisServer leader = start();

        long term = awaitFault();
        await().atMost(TIMEOUT.multipliedBy(2)).until(leader.info()::isLeaderReady);
        assertThat(leader.info().getCurrentTerm()).isGreaterThan(term);
    }

    /** After a restart the snapshot is later, and the entry before the log is unknown, as after a purge. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStreamThatEndsDoesNotPutTheFollowerBeforeTheStartOfTheLog(boolean restarted) throws IOException {
        if (restarted) {
            assertThat(awaitReadyLeader().submit(new RaftEntry.NoOp(), TIMEOUT).join())
                    .isTrue();
            servers.close();
        }
        follower.onNextEntries(false, StreamObserver::onCompleted);

        RatisServer leader = awaitReadyLeader();

        assertThat(leader.log().getStartIndex()).isEqualTo(SNAPSHOT_INDEX + 1);
        assertThat(leader.info().getCurrentTerm()).isEqualTo(awaitFault());
    }

    @Test
    void readBarrierCallbacksDoNotRunOnRatisThreads() throws IOException {
        awaitReadyLeader();
        ReadBarrier readBarrier = new ReadBarrier(servers, () -> true);
        CompletableFuture<List<String>> callers;

        synchronized (follower) {
            callers = readBarrier
                    .next()
                    .thenApply(done -> StackWalker.getInstance()
                            .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                                    .toList()));
        }

        await().atMost(TIMEOUT).until(callers::isDone);
        assertThat(readBarrier.isConfirmed()).isTrue();
        assertThat(callers.join()).noneMatch(localClient -> localClient.startsWith("org.apache.ratis"));
    }
}
