package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.connection.ServerListener;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.NameServiceClient;
import io.keelmq.common.internal.net.Address;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.frame.Frame;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Registers a producer with every broker by heartbeats, so that brokers can send it transaction checks and replies. It
 * starts on first use. Thread-safe.
 */
@SuppressWarnings("FutureReturnValueIgnored") // a failed round is repeated
public final class ProducerHeartbeat implements ServerListener {
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final NameServiceClient nameService;
    private final BrokerClient brokerClient;
    private final NetworkThread thread;
    private final Heartbeat heartbeat;
    private @Nullable CompletableFuture<Void> round;
    private boolean registrationLost;
    private Runnable cancelNext = () -> {};

    public ProducerHeartbeat(
            NameServiceClient nameService,
            BrokerClient brokerClient,
            NetworkThread thread,
            String clientId,
            String group) {
        this.nameService = nameService;
        this.brokerClient = brokerClient;
        this.thread = thread;
        heartbeat = new Heartbeat(clientId, List.of(group), List.of());
    }

    /**
     * Returns a future that completes when the heartbeats have succeeded or failed. It never completes exceptionally.
     */
    public synchronized CompletableFuture<Void> ensureRegistered() {
        return round == null || registrationLost ? sendHeartbeats() : round;
    }

    private synchronized CompletableFuture<Void> sendHeartbeats() {
        registrationLost = false;
        round = nameService
                .brokersAsync()
                .thenCompose(brokers -> CompletableFuture.allOf(brokers.stream()
                        .map(broker ->
                                brokerClient.callExpectingSuccess(broker, "announce the producer", heartbeat.encode()))
                        .toArray(CompletableFuture<?>[]::new)))
                .handle((done, failure) -> {
                    scheduleNext(failure != null);
                    return null;
                });
        return round;
    }

    private synchronized void scheduleNext(boolean failed) {
        registrationLost |= failed;
        cancelNext.run();
        cancelNext = thread.schedule(this::sendHeartbeats, registrationLost ? RETRY_NANOS : PERIOD_NANOS);
    }

    @Override
    public synchronized void onDisconnect(Address server) {
        if (round != null) {
            scheduleNext(true);
        }
    }

    @Override
    public @Nullable Frame onRequest(Address server, Frame request) {
        return null;
    }
}
