package io.keelmq.client.internal.pop;

import io.keelmq.client.internal.connection.ErrorResponseException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.protocol.internal.body.BatchAckBuilder;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PopSource;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sends acknowledgements to one broker in few requests, and gives each the result that it would have had alone. */
final class AckClient {
    private final BrokerClient brokers;

    AckClient(BrokerClient brokers) {
        this.brokers = brokers;
    }

    /**
     * Returns a future that completes after the result of every acknowledgement has.
     *
     * <p>A broker accepts a batch even if it skips messages, as it does when their topic is gone. So the first
     * acknowledgement for each topic goes alone, beside the batch. If the broker refuses any of these requests, the
     * batch is repeated one by one.
     */
    CompletableFuture<Void> send(BrokerEndpoint broker, List<PendingAck> acks) {
        var batch = new BatchAckBuilder();
        List<PendingAck> batched = new ArrayList<>();
        List<CompletableFuture<Void>> alone = new ArrayList<>();
        Set<PopSource> sources = EnumSet.noneOf(PopSource.class);
        for (PendingAck ack : acks) {
            if (!sources.add(ack.pop().source())
                    && batch.add(ack.pop(), ack.request().offset())) {
                batched.add(ack);
            } else {
                alone.add(sendAlone(ack));
            }
        }
        if (batched.isEmpty()) {
            return allOf(alone);
        }
        CompletableFuture<Frame> response =
                brokers.callExpectingSuccess(broker, "acknowledge messages", batch.build(broker.name()));
        return allOf(alone)
                .handle((done, failure) -> isRefusal(failure))
                .thenCompose(refused -> response.handle((frame, failure) -> {
                    boolean repeat = isRefusal(failure) || (refused && failure == null);
                    if (!repeat) {
                        batched.forEach(ack -> complete(ack, failure));
                    }
                    return repeat ? batched : List.<PendingAck>of();
                }))
                .thenCompose(
                        toRepeat -> allOf(toRepeat.stream().map(this::sendAlone).toList()));
    }

    private CompletableFuture<Void> sendAlone(PendingAck ack) {
        return brokers.callExpectingSuccess(
                        ack.broker(),
                        "acknowledge " + ack.message(),
                        ack.request().encodeAck())
                .whenComplete((frame, failure) -> complete(ack, failure))
                .thenAccept(frame -> {});
    }

    /** A broker that is busy or does not respond would fail single requests too. */
    private static boolean isRefusal(@Nullable Throwable failure) {
        return failure != null
                && Futures.causeOf(failure) instanceof ErrorResponseException error
                && !error.isTemporary();
    }

    private static void complete(PendingAck ack, @Nullable Throwable failure) {
        if (failure == null) {
            ack.result().complete(null);
        } else {
            ack.result().completeExceptionally(Futures.causeOf(failure));
        }
    }

    private static CompletableFuture<Void> allOf(List<CompletableFuture<Void>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }
}
