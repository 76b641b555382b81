package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.connection.PeerListener;
import io.keelmq.client.internal.route.Brokers;
import io.keelmq.client.internal.route.NameService;
import io.keelmq.protocol.internal.Address;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.frame.Frame;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Tells every broker where this producer is, for check-backs and replies. It begins with its first use. Any thread. */
@SuppressWarnings("FutureReturnValueIgnored") // a round that fails is repeated
public final class Announcer implements PeerListener {
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final NameService nameService;
    private final Brokers brokerClient;
    private final NetworkThread thread;
    private final Heartbeat heartbeat;
    private @Nullable CompletableFuture<Void> round;
    private boolean forgotten;
    private Runnable cancelNext = () -> {};

    public Announcer(
            NameService nameService, Brokers brokerClient, NetworkThread thread, String clientId, String group) {
        this.nameService = nameService;
        this.brokerClient = brokerClient;
        this.thread = thread;
        heartbeat = new Heartbeat(clientId, List.of(group), List.of());
    }

    /** Completes, and never exceptionally, when the brokers know this producer or cannot be told. */
    public synchronized CompletableFuture<Void> announced() {
        return round == null || forgotten ? announce() : round;
    }

    private synchronized CompletableFuture<Void> announce() {
        forgotten = false;
        round = nameService
                .brokersAsync()
                .thenCompose(brokers -> CompletableFuture.allOf(brokers.stream()
                        .map(broker -> brokerClient.require(broker, "announce the producer", heartbeat.encode()))
                        .toArray(CompletableFuture<?>[]::new)))
                .handle((done, failure) -> {
                    planNext(failure != null);
                    return null;
                });
        return round;
    }

    private synchronized void planNext(boolean failed) {
        forgotten |= failed;
        cancelNext.run();
        cancelNext = thread.schedule(this::announce, forgotten ? RETRY_NANOS : PERIOD_NANOS);
    }

    @Override
    public synchronized void onDisconnect(Address peer) {
        if (round != null) {
            planNext(true);
        }
    }

    @Override
    public @Nullable Frame onRequest(Address peer, Frame request) {
        return null;
    }
}
