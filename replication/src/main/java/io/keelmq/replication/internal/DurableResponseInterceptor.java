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
 * Holds back a follower's answer to an entry that is sent again until the first copy is on disk, and fails it if that could not
 * be written. Ratis 3.2.2 would confirm it from memory. Any thread.
 */
final class DurableResponseInterceptor {
    private record Append(long first, long last, CompletableFuture<Void> done) {
        boolean holds(long index) {
            return first <= index && index <= last;
        }
    }

    private final RaftServer server;
    private final Queue<Append> underWay = new ConcurrentLinkedQueue<>();

    private DurableResponseInterceptor(RaftServer server) {
        this.server = server;
    }

    /** The server as the other nodes reach it. Only one that takes no part has a {@code notice}. */
    static RaftServer inFrontOf(RaftServer server, @Nullable StandbyReason notice) {
        DurableResponseInterceptor receiver = new DurableResponseInterceptor(server);
        return (RaftServer) Proxy.newProxyInstance(
                RaftServer.class.getClassLoader(), new Class<?>[] {RaftServer.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("appendEntriesAsync")) {
                        return receiver.append((AppendEntriesRequestProto) arguments[0]);
                    }
                    if (method.getName().equals("requestVote")) {
                        return receiver.vote((RequestVoteRequestProto) arguments[0]);
                    }
                    if (method.getName().equals("submitClientRequestAsync") && notice != null) {
                        notice.refuseIfSet();
                    }
                    try {
                        return method.invoke(server, arguments);
                    } catch (InvocationTargetException e) {
                        throw Objects.requireNonNullElse(e.getCause(), e);
                    }
                });
    }

    private ReplicaStateMachine machine() throws IOException {
        return (ReplicaStateMachine) server.getDivision(RatisConfig.GROUP).getStateMachine();
    }

    private RequestVoteReplyProto vote(RequestVoteRequestProto request) throws IOException {
        RequestVoteReplyProto reply = server.requestVote(request);
        ReplicaStateMachine machine = machine();
        machine.recordVote();
        if (machine.logFailure() != null) {
            throw new IOException("it cannot write its Raft log", machine.logFailure());
        }
        return reply;
    }

    private CompletableFuture<AppendEntriesReplyProto> append(AppendEntriesRequestProto request) throws IOException {
        int count = request.getEntriesCount();
        if (count == 0) {
            return server.appendEntriesAsync(request);
        }
        ReplicaStateMachine machine = machine();
        long last = request.getEntries(count - 1).getIndex();
        Append append = new Append(request.getEntries(0).getIndex(), last, new CompletableFuture<>());
        // Listed before Ratis sees it, and the others are looked for after: either copy may be the one that is written.
        underWay.add(append);
        return pass(request)
                .whenComplete((reply, failure) -> {
                    underWay.remove(append);
                    if (failure == null) {
                        append.done().complete(null);
                    } else {
                        append.done().completeExceptionally(failure);
                    }
                })
                .thenCompose(reply -> reply.getServerReply().getSuccess()
                        ? copiesWritten(last).thenCompose(written -> {
                            if (machine.logFailure() == null) {
                                machine.recordFlushed(last, request.getLeaderTerm());
                            }
                            return unlessFailed(machine, reply);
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

    private static <T> CompletableFuture<T> unlessFailed(ReplicaStateMachine machine, T reply) {
        Throwable failure = machine.logFailure();
        return failure == null ? CompletableFuture.completedFuture(reply) : CompletableFuture.failedFuture(failure);
    }

    /** The log is written in order, so this covers all before the entry. */
    private CompletableFuture<Void> copiesWritten(long index) {
        return CompletableFuture.allOf(underWay.stream()
                .filter(other -> other.holds(index))
                .map(Append::done)
                .toArray(CompletableFuture<?>[]::new));
    }
}
