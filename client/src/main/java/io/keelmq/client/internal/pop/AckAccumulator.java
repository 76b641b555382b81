package io.keelmq.client.internal.pop;

import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Gathers a consumer's acknowledgements into batches. One is sent at once if its broker has none in flight. The others
 * wait for the next response, so batches grow with the load. Thread-safe.
 */
public final class AckAccumulator {
    /** KeelMQ accepts batches of 8,192. */
    private static final int MAX_BATCH = 1024;
    /** Bounds the wait for a response, so that a slow request does not hold back later ones. */
    private static final long MAX_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final AckClient client;
    private final NetworkThread thread;
    private final CompletableFuture<Void> drained = new CompletableFuture<>();

    // Guarded by this.
    /** Holds only the brokers that have acknowledgements in flight. */
    private final Map<BrokerEndpoint, BrokerAcks> byBroker = new HashMap<>();

    private boolean closed;

    private static final class BrokerAcks {
        List<PendingAck> waiting = new ArrayList<>();
        Runnable cancelTimer = () -> {};
        int batchesInFlight;
    }

    public AckAccumulator(BrokerClient brokers, NetworkThread thread) {
        client = new AckClient(brokers);
        this.thread = thread;
    }

    /** Returns false, and sends nothing, after {@link #close}. */
    public synchronized boolean add(PendingAck ack) {
        if (closed) {
            return false;
        }
        BrokerEndpoint broker = ack.broker();
        BrokerAcks acks = byBroker.computeIfAbsent(broker, key -> new BrokerAcks());
        acks.waiting.add(ack);
        if (acks.batchesInFlight == 0 || acks.waiting.size() == MAX_BATCH) {
            sendWaiting(broker, acks);
        } else if (acks.waiting.size() == 1) {
            acks.cancelTimer = thread.schedule(() -> sendWaiting(broker, acks), MAX_WAIT_NANOS);
        }
        return true;
    }

    private synchronized void sendWaiting(BrokerEndpoint broker, BrokerAcks acks) {
        if (acks.waiting.isEmpty()) {
            return;
        }
        List<PendingAck> batch = acks.waiting;
        acks.waiting = new ArrayList<>();
        acks.cancelTimer.run();
        acks.batchesInFlight++;
        var unused = client.send(broker, batch).whenComplete((done, failure) -> onBatchDone(broker, acks));
    }

    private synchronized void onBatchDone(BrokerEndpoint broker, BrokerAcks acks) {
        sendWaiting(broker, acks);
        if (--acks.batchesInFlight == 0) {
            byBroker.remove(broker);
        }
        completeIfDrained();
    }

    private synchronized void completeIfDrained() {
        if (closed && byBroker.isEmpty()) {
            drained.complete(null);
        }
    }

    /** Waits until every acknowledgement has its result, which the request timeout bounds. */
    public void close() {
        synchronized (this) {
            closed = true;
        }
        completeIfDrained();
        drained.join();
    }
}
