package io.keelmq.remoting.internal.nameservice;

import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.core.internal.cluster.LeaderLocator;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.remoting.internal.connection.Request;
import io.keelmq.remoting.internal.connection.RequestHandler;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells the name server which address to give out for its own broker: this node's or, on a follower, the leader's.
 *
 * @param addresses this node's address for each listener
 * @param dispatched completes when the topics reflect the whole log
 */
public record LeaderDirectory(
        List<String> addresses, @Nullable LeaderLocator replicaSet, Supplier<CompletableFuture<Void>> dispatched) {
    /**
     * The address for the request's listener. Without a leader it closes the connection, because only then do
     * RocketMQ's clients try another name server.
     */
    String addressFor(Request request) {
        String own = Objects.requireNonNullElse(request.connection().advertisedAddress(), addresses.get(0));
        if (replicaSet == null || replicaSet.isLeader()) {
            return own;
        }
        List<String> leaders = replicaSet.leaderAddresses();
        if (leaders.isEmpty()) {
            throw request.connection()
                    .refuseAndClose(ResponseCode.SERVICE_NOT_AVAILABLE, replicaSet.unavailableReason());
        }
        int listener = addresses.indexOf(own);
        return leaders.get(listener < leaders.size() ? listener : 0);
    }

    /** The leader's address, or null if this node is the leader or a single broker. */
    @Nullable
    Endpoint otherLeader(Request request) {
        if (replicaSet == null || replicaSet.isLeader()) {
            return null;
        }
        String address = Objects.requireNonNullElseGet(usualAddress(), () -> addressFor(request));
        int colon = address.lastIndexOf(':');
        return new Endpoint(
                address.substring(0, colon).replaceAll("[\\[\\]]", ""), Integer.parseInt(address.substring(colon + 1)));
    }

    /** Null if there is no leader. */
    @Nullable
    String usualAddress() {
        return replicaSet == null || replicaSet.isLeader()
                ? addresses.get(0)
                : replicaSet.leaderAddresses().stream().findFirst().orElse(null);
    }

    /** Whether the address belongs to this node or to its leader. */
    boolean isOwn(String address) {
        return address.equals(addresses.get(0)) || address.equals(usualAddress());
    }

    /**
     * Makes a follower catch up before it runs the handler. Otherwise it could hide a new topic, or name a leader that
     * is gone.
     */
    RequestHandler whenUpToDate(RequestHandler handler) {
        LeaderLocator replicas = replicaSet;
        return replicas == null
                ? handler
                : request -> {
                    if (replicas.isLeader() || request.isRepeated()) {
                        var unused = addressFor(request);
                        handler.handle(request);
                    } else {
                        request.retryAfter(replicas.catchUp().thenCompose(confirmed -> dispatched.get()));
                    }
                };
    }
}
