package io.keelmq.client.internal.route;

import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.connection.NoResponseException;
import io.keelmq.common.internal.net.Address;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends one request to several name servers in turn, and uses the first response. The next server is tried when the
 * previous one fails or is slow. Thread-safe.
 */
final class HedgedRequest {
    private static final long HEDGE_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long GIVE_UP_NANOS_PER_SERVER = TimeUnit.MILLISECONDS.toNanos(400);

    record Response(Address server, Frame frame) {}

    private final List<Address> servers;
    private final Function<Address, CompletableFuture<Frame>> call;
    private final NetworkThread thread;
    private final CompletableFuture<Response> outcome = new CompletableFuture<>();
    private final List<String> failures = new ArrayList<>();
    private @Nullable Frame errorResponse;
    private int sent;

    HedgedRequest(List<Address> servers, Function<Address, CompletableFuture<Frame>> call, NetworkThread thread) {
        this.servers = servers;
        this.call = call;
        this.thread = thread;
    }

    /** Starts the request. If every server fails but one has sent an error response, that response is the result. */
    CompletableFuture<Response> start() {
        send(0);
        return outcome;
    }

    private synchronized void send(int index) {
        if (index == sent && index < servers.size() && !outcome.isDone()) {
            sent++;
            Address server = servers.get(index);
            Runnable cancel =
                    sent < servers.size() ? thread.schedule(() -> send(index + 1), HEDGE_DELAY_NANOS) : () -> {};
            var unused = call.apply(server).whenComplete((frame, failure) -> {
                cancel.run();
                if (failure == null && frame.code() != ResponseCode.SERVICE_NOT_AVAILABLE) {
                    outcome.complete(new Response(server, frame));
                } else if (isLastFailure(server, frame, failure)) {
                    giveUp(server);
                } else {
                    send(index + 1);
                }
            });
        }
    }

    private synchronized boolean isLastFailure(Address server, @Nullable Frame frame, @Nullable Throwable failure) {
        errorResponse = frame != null ? frame : errorResponse;
        failures.add(server + " ("
                + (failure == null ? "refused" : Futures.causeOf(failure).getMessage()) + ")");
        // The replica set is electing a leader, so do not wait the full timeout for a node that hangs. Of several
        // requests on one connection, only the first gets the error response; the others just see the connection close.
        if (failure == null || (Futures.causeOf(failure) instanceof NoResponseException lost && lost.requestSent())) {
            thread.schedule(() -> giveUp(server), servers.size() * GIVE_UP_NANOS_PER_SERVER);
        }
        return failures.size() == servers.size();
    }

    private void giveUp(Address last) {
        Frame reason;
        String tried;
        synchronized (this) {
            reason = errorResponse;
            tried = String.join(" or ", failures);
        }
        if (reason != null) {
            outcome.complete(new Response(last, reason));
        } else {
            outcome.completeExceptionally(new NoResponseException(
                    "no name service responds at " + tried + "; start the broker, or correct the address", false));
        }
    }
}
