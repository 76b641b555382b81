package io.keelmq.replication.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.ratis.proto.RaftProtos;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.grpc.RaftServerProtocolServiceGrpc;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;
import org.apache.ratis.util.CodeInjectionForTesting;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A follower confirms only what is on its disk. The test plays the leader. */
class DurableResponseInterceptorTest {
    private static final String NODE = "receiving";
    private static final String LEADER = "leader";
    private static final String START_OF_LOG_WRITER = "SegmentedRaftLogWorker.runWorker";
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    @TempDir
    Path folder;

    private final CompletableFuture<Void> diskWorks = new CompletableFuture<>();
    private final List<String> beforeRatisStarted = new ArrayList<>();
    private ReplicaStateMachine machine;
    private RatisServerManager servers;
    private ManagedChannel channel;

    @AfterEach
    void stop() throws IOException {
        diskWorks.complete(null);
        CodeInjectionForTesting.remove(START_OF_LOG_WRITER);
        channel.shutdownNow();
        servers.close();
    }

    private void start() throws IOException {
        Endpoint nowhere = new Endpoint("127.0.0.1", 1);
        List<Peer> peers = List.of(new Peer(NODE, nowhere), new Peer(LEADER, nowhere));
        WakeUpSignal attention = new WakeUpSignal();
        EntryApplier applier = new EntryApplier(NODE, attention);
        machine = new ReplicaStateMachine(applier, new PeerQueryHandler(() -> null, applier), attention);
        servers = new RatisServerManager(
                new ReplicaSetConfig(
                        NODE, peers, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1 << 20, null),
                new RaftLogFiles(diskThatNotesCalls(), folder),
                new PeerTls(null),
                () -> machine);
        servers.takePart(peers);
        int port =
                machine.getServer().join().getServerRpc().getInetSocketAddress().getPort();
        channel = NettyChannelBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                .usePlaintext()
                .build();
    }

    private void startWithSlowDisk() throws IOException {
        CodeInjectionForTesting.put(START_OF_LOG_WRITER, (node, remote, arguments) -> {
            diskWorks.join();
            return true;
        });
        start();
    }

    @Test
    void anEntryThatIsSentAgainIsNotConfirmedBeforeItIsOnDisk() throws IOException {
        startWithSlowDisk();
        CompletableFuture<AppendEntriesReplyProto> first = sendFirstEntry();
        await().atMost(PATIENCE).until(() -> servers.current().log().getNextIndex() == 1);

        CompletableFuture<AppendEntriesReplyProto> again = sendFirstEntry();

        await().during(Duration.ofSeconds(1)).atMost(PATIENCE).until(() -> !again.isDone());
        diskWorks.complete(null);
        assertConfirmed(first);
        assertConfirmed(again);
        assertConfirmed(sendFirstEntry());
    }

    @Test
    void anEntryThatCouldNotBeWrittenIsNotConfirmedWhenItIsSentAgain() throws IOException {
        start();
        Files.createSymbolicLink(
                folder.resolve(RatisConfig.GROUP.getUuid() + "/current/log_inprogress_0"),
                folder.resolve("no such folder/file"));
        assertThat(sendFirstEntry()).failsWithin(PATIENCE).withThrowableOfType(ExecutionException.class);

        assertThat(sendFirstEntry()).failsWithin(PATIENCE).withThrowableOfType(ExecutionException.class);
    }

    @Test
    void whatAnEarlierServerHasWrittenIsWrittenAgainAndForcedBeforeItCanBeConfirmed() throws IOException {
        start();
        assertConfirmed(sendFirstEntry());
        channel.shutdownNow();
        servers.close();
        beforeRatisStarted.clear();

        start();

        assertThat(beforeRatisStarted).containsSubsequence("write log_inprogress_0", "force log_inprogress_0");
        assertThat(servers.current().log().getNextIndex()).isEqualTo(1);
    }

    private static void assertConfirmed(CompletableFuture<AppendEntriesReplyProto> reply) {
        assertThat(reply).succeedsWithin(PATIENCE).satisfies(answer -> {
            assertThat(answer.getResult()).isEqualTo(AppendEntriesReplyProto.AppendResult.SUCCESS);
            assertThat(answer.getMatchIndex()).isZero();
        });
    }

    /** On a new stream, as after a broken connection. */
    private CompletableFuture<AppendEntriesReplyProto> sendFirstEntry() {
        CompletableFuture<AppendEntriesReplyProto> reply = new CompletableFuture<>();
        RaftServerProtocolServiceGrpc.newStub(channel)
                .appendEntries(completing(reply))
                .onNext(AppendEntriesRequestProto.newBuilder()
                        .setServerRequest(RaftProtos.RaftRpcRequestProto.newBuilder()
                                .setRequestorId(RaftPeerId.valueOf(LEADER).toByteString())
                                .setReplyId(RaftPeerId.valueOf(NODE).toByteString())
                                .setRaftGroupId(RaftProtos.RaftGroupIdProto.newBuilder()
                                        .setId(RatisConfig.GROUP.toByteString())))
                        .setLeaderTerm(1)
                        .setLeaderCommit(-1)
                        .addEntries(RaftProtos.LogEntryProto.newBuilder()
                                .setTerm(1)
                                .setMetadataEntry(RaftProtos.MetadataProto.getDefaultInstance()))
                        .build());
        return reply;
    }

    private static <T> StreamObserver<T> completing(CompletableFuture<T> reply) {
        return new StreamObserver<>() {
            @Override
            public void onNext(T answer) {
                reply.complete(answer);
            }

            @Override
            public void onError(Throwable failure) {
                reply.completeExceptionally(failure);
            }

            @Override
            public void onCompleted() {}
        };
    }

    private Disk diskThatNotesCalls() {
        return proxy(Disk.class, (disk, method, arguments) -> {
            Object result = method.invoke(SystemDisk.INSTANCE, arguments);
            return result instanceof DiskFile file ? notingCalls(file, (Path) arguments[0]) : result;
        });
    }

    private DiskFile notingCalls(DiskFile file, Path path) {
        return proxy(DiskFile.class, (proxy, method, arguments) -> {
            if (!machine.getServer().isDone()) {
                beforeRatisStarted.add(method.getName() + " " + path.getFileName());
            }
            return method.invoke(file, arguments);
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        InvocationHandler unwrapping = (proxy, method, arguments) -> {
            try {
                return handler.invoke(proxy, method, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, unwrapping));
    }
}
