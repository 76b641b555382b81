package io.keelmq.replication.internal;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.server.RaftServer;
import org.jspecify.annotations.Nullable;

/**
 * Delays a follower's responses to votes and appends until their effect is on disk. Ratis 3.3.0 would acknowledge a
 * resent entry from memory while its first copy is still being written, or has failed. Thread-safe.
 */
final class DurableResponseInterceptor {
    private record Append(long first, long last, CompletableFuture<Void> done) {
        boolean holds(long index) {
            return first <= index && index <= last;
        }
    }

    private final RaftServer server;
    private final Queue<Append> inFlight = new ConcurrentLinkedQueue<>();

    private DurableResponseInterceptor(RaftServer server) {
        this.server = server;
    }

    /** Wraps the server for the RPC layer. {@code standbyReason} is null unless it is a standby server. */
    static RaftServer wrap(RaftServer server, @Nullable StandbyReason standbyReason) {
        DurableResponseInterceptor interceptor = new DurableResponseInterceptor(server);
        return (RaftServer) Proxy.newProxyInstance(
                RaftServer.class.getClassLoader(), new Class<?>[] {RaftServer.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("appendEntriesAsync")) {
                        return interceptor.append((AppendEntriesRequestProto) arguments[0]);
                    }
                    if (method.getName().equals("requestVote")) {
                        return interceptor.vote((RequestVoteRequestProto) arguments[0]);
                    }
                    if (method.getName().equals("submitClientRequestAsync") && standbyReason != null) {
                        standbyReason.refuseIfSet();
                    }
                    try {
                        return method.invoke(server, arguments);
                    } catch (InvocationTargetException e) {
                        throw Objects.requireNonNullElse(e.getCause(), e);
                    }
                });
    }

    private ReplicaStateMachine stateMachine() throws IOException {
        return (ReplicaStateMachine) server.getDivision(RatisConfig.GROUP).getStateMachine();
    }

    private RequestVoteReplyProto vote(RequestVoteRequestProto request) throws IOException {
        RequestVoteReplyProto reply = server.requestVote(request);
        ReplicaStateMachine stateMachine = stateMachine();
        stateMachine.recordVote();
        if (stateMachine.logFailure() != null) {
            throw new IOException("it cannot write its Raft log", stateMachine.logFailure());
        }
        return reply;
    }

    private CompletableFuture<AppendEntriesReplyProto> append(AppendEntriesRequestProto request) throws IOException {
        int count = request.getEntriesCount();
        if (count == 0) {
            return server.appendEntriesAsync(request);
        }
        ReplicaStateMachine stateMachine = stateMachine();
        long last = request.getEntries(count - 1).getIndex();
        Append append = new Append(request.getEntries(0).getIndex(), last, new CompletableFuture<>());
        // Register before calling Ratis, and look for other copies afterwards: Ratis may write either copy.
        inFlight.add(append);
        return pass(request)
                .whenComplete((reply, failure) -> {
                    inFlight.remove(append);
                    if (failure == null) {
                        append.done().complete(null);
                    } else {
                        append.done().completeExceptionally(failure);
                    }
                })
                .thenCompose(reply -> reply.getServerReply().getSuccess()
                        ? copiesWritten(last).thenCompose(written -> {
                            if (stateMachine.logFailure() == null) {
                                stateMachine.recordFlushed(last, request.getLeaderTerm());
                            }
                            return unlessFailed(stateMachine, reply);
                        })
                        : CompletableFuture.completedFuture(reply));
    }

    private CompletableFuture<AppendEntriesReplyProto> pass(AppendEntriesRequestProto request) {
        try {
            return server.appendEntriesAsync(request);
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private static <T> CompletableFuture<T> unlessFailed(ReplicaStateMachine stateMachine, T reply) {
        Throwable failure = stateMachine.logFailure();
        return failure == null ? CompletableFuture.completedFuture(reply) : CompletableFuture.failedFuture(failure);
    }

    /** Completes when every append in flight with this entry is written. That covers all earlier entries too. */
    private CompletableFuture<Void> copiesWritten(long index) {
        return CompletableFuture.allOf(inFlight.stream()
                .filter(other -> other.holds(index))
                .map(Append::done)
                .toArray(CompletableFuture<?>[]::new));
    }
}
