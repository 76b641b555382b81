package io.keelmq.replication.internal;

import io.keelmq.common.internal.net.Endpoint;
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

/** Votes for whoever asks, and takes all entries that leave no gap. It answers nothing while its monitor is held. */
final class FakeFollower extends RaftServerProtocolServiceImplBase implements AutoCloseable {
    private final Server server = NettyServerBuilder.forAddress(
                    new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(this)
            .build()
            .start();
    private Consumer<StreamObserver<?>> mishap;
    private long lastIndex;
    private boolean takenInMishap;
    private long termOfMishap;

    FakeFollower(long lastIndex) throws IOException {
        this.lastIndex = lastIndex;
    }

    Peer peer() {
        return new Peer("follower", new Endpoint("127.0.0.1", server.getPort()));
    }

    /** The next entries get this in place of an answer. */
    synchronized void onNextEntries(boolean taken, Consumer<StreamObserver<?>> instead) {
        takenInMishap = taken;
        mishap = instead;
    }

    /** 0 until it has happened. */
    synchronized long termOfMishap() {
        return termOfMishap;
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
                answer(request, replies);
            }

            @Override
            public void onError(Throwable leaderHasGone) {}

            @Override
            public void onCompleted() {
                replies.onCompleted();
            }
        };
    }

    private synchronized void answer(
            AppendEntriesRequestProto request, StreamObserver<AppendEntriesReplyProto> replies) {
        boolean fits = !request.hasPreviousLog() || request.getPreviousLog().getIndex() <= lastIndex;
        long matched = -1;
        if (fits && request.getEntriesCount() > 0) {
            matched = request.getEntries(request.getEntriesCount() - 1).getIndex();
            Consumer<StreamObserver<?>> instead = mishap;
            mishap = null;
            if (instead == null || takenInMishap) {
                lastIndex = Math.max(lastIndex, matched);
            }
            if (instead != null) {
                termOfMishap = request.getLeaderTerm();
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
