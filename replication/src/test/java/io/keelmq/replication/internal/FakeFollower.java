package io.keelmq.replication.internal;

import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.core.internal.cluster.Peer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcReplyProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.grpc.RaftServerProtocolServiceGrpc.RaftServerProtocolServiceImplBase;
import org.apache.ratis.thirdparty.io.grpc.Server;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;

/**
 * Imitates a follower over gRPC: grants every vote, and accepts all entries that leave no gap. Locking it delays its
 * responses.
 */
final class FakeFollower extends RaftServerProtocolServiceImplBase implements AutoCloseable {
    private final Server server = NettyServerBuilder.forAddress(
                    new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(this)
            .build()
            .start();
    private Consumer<StreamObserver<?>> fault;
    private long lastIndex;
    private boolean acceptedInFault;
    private long termOfFault;

    FakeFollower(long lastIndex) throws IOException {
        this.lastIndex = lastIndex;
    }

    Peer peer() {
        return new Peer("follower", new Endpoint("127.0.0.1", server.getPort()));
    }

    /** Runs this fault instead of responding to the next append. */
    synchronized void onNextEntries(boolean taken, Consumer<StreamObserver<?>> instead) {
        acceptedInFault = taken;
        fault = instead;
    }

    /** 0 until the fault has happened. */
    synchronized long termOfFault() {
        return termOfFault;
    }

    @Override
    public void requestVote(RequestVoteRequestProto request, StreamObserver<RequestVoteReplyProto> replies) {
        replies.onNext(RequestVoteReplyProto.newBuilder()
                .setServerReply(replyTo(request.getServerRequest(), true))
                .setTerm(request.getCandidateTerm())
                .build());
        replies.onCompleted();
    }

    @Override
    public StreamObserver<AppendEntriesRequestProto> appendEntries(StreamObserver<AppendEntriesReplyProto> replies) {
        return new StreamObserver<>() {
            @Override
            public void onNext(AppendEntriesRequestProto request) {
                response(request, replies);
            }

            @Override
            public void onError(Throwable leaderHasGone) {}

            @Override
            public void onCompleted() {
                replies.onCompleted();
            }
        };
    }

    private synchronized void response(
            AppendEntriesRequestProto request, StreamObserver<AppendEntriesReplyProto> replies) {
        boolean fits = !request.hasPreviousLog() || request.getPreviousLog().getIndex() <= lastIndex;
        long matched = -1;
        if (fits && request.getEntriesCount() > 0) {
            matched = request.getEntries(request.getEntriesCount() - 1).getIndex();
            Consumer<StreamObserver<?>> instead = fault;
            fault = null;
            if (instead == null || acceptedInFault) {
                lastIndex = Math.max(lastIndex, matched);
            }
            if (instead != null) {
                termOfFault = request.getLeaderTerm();
                instead.accept(replies);
                return;
            }
        }
        replies.onNext(AppendEntriesReplyProto.newBuilder()
                .setServerReply(replyTo(request.getServerRequest(), fits))
                .setResult(fits ? AppendResult.SUCCESS : AppendResult.INCONSISTENCY)
                .setTerm(request.getLeaderTerm())
                .setIsHearbeat(request.getEntriesCount() == 0)
                .setMatchIndex(matched)
                .setNextIndex(lastIndex + 1)
                .setFollowerCommit(Math.min(lastIndex, request.getLeaderCommit()))
                .build());
    }

    private static RaftRpcReplyProto.Builder replyTo(RaftRpcRequestProto request, boolean success) {
        return RaftRpcReplyProto.newBuilder()
                .setRequestorId(request.getRequestorId())
                .setReplyId(request.getReplyId())
                .setRaftGroupId(request.getRaftGroupId())
                .setCallId(request.getCallId())
                .setSuccess(success);
    }

    @Override
    public void close() {
        server.shutdownNow();
    }
}
