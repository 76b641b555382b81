package io.keelmq.replication.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskFile;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.core.internal.cluster.Peer;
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

/** Tests that a follower acknowledges only entries that are on its disk. The test acts as the leader. */
class DurableResponseInterceptorTest {
    private static final String NODE = "receiving";
    private static final String LEADER = "leader";
    private static final String START_OF_LOG_WRITER = "SegmentedRaftLogWorker.runWorker";
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    @TempDir
    Path folder;

    private final CompletableFuture<Void> diskWorks = new CompletableFuture<>();
    private final List<String> beforeRatisStarted = new ArrayList<>();
    private ReplicaStateMachine stateMachine;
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
        WakeUpSignal wakeUp = new WakeUpSignal();
        EntryApplier applier = new EntryApplier(NODE, wakeUp);
        stateMachine = new ReplicaStateMachine(applier, new PeerQueryHandler(() -> null, applier), wakeUp);
        servers = new RatisServerManager(
                new ReplicaSetConfig(
                        NODE, peers, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1 << 20, null),
                new RaftLogFiles(diskThatNotesCalls(), folder),
                new PeerTls(null),
                () -> stateMachine);
        servers.startMember(peers);
        int port = stateMachine
                .getServer()
                .join()
                .getServerRpc()
                .getInetSocketAddress()
                .getPort();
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
    void aResentEntryIsNotAcknowledgedBeforeItIsOnDisk() throws IOException {
        startWithSlowDisk();
        CompletableFuture<AppendEntriesReplyProto> first = sendFirstEntry();
        await().atMost(TIMEOUT).until(() -> servers.current().log().getNextIndex() == 1);

        CompletableFuture<AppendEntriesReplyProto> again = sendFirstEntry();

        await().during(Duration.ofSeconds(1)).atMost(TIMEOUT).until(() -> !again.isDone());
        diskWorks.complete(null);
        assertAcknowledged(first);
        assertAcknowledged(again);
        assertAcknowledged(sendFirstEntry());
    }

    @Test
    void anEntryThatCouldNotBeWrittenIsNotAcknowledgedWhenResent() throws IOException {
        start();
        Files.createSymbolicLink(
                folder.resolve(RatisConfig.GROUP.getUuid() + "/current/log_inprogress_0"),
                folder.resolve("no such folder/file"));
        assertThat(sendFirstEntry()).failsWithin(TIMEOUT).withThrowableOfType(ExecutionException.class);

        assertThat(sendFirstEntry()).failsWithin(TIMEOUT).withThrowableOfType(ExecutionException.class);
    }

    @Test
    void anEarlierServersEntriesAreRewrittenAndFlushedBeforeRatisStarts() throws IOException {
        start();
        assertAcknowledged(sendFirstEntry());
        channel.shutdownNow();
        servers.close();
        beforeRatisStarted.clear();

        start();

        assertThat(beforeRatisStarted).containsSubsequence("write log_inprogress_0", "flush log_inprogress_0");
        assertThat(servers.current().log().getNextIndex()).isEqualTo(1);
    }

    private static void assertAcknowledged(CompletableFuture<AppendEntriesReplyProto> reply) {
        assertThat(reply).succeedsWithin(TIMEOUT).satisfies(response -> {
            assertThat(response.getResult()).isEqualTo(AppendEntriesReplyProto.AppendResult.SUCCESS);
            assertThat(response.getMatchIndex()).isZero();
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
            public void onNext(T response) {
                reply.complete(response);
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
            if (!stateMachine.getServer().isDone()) {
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
