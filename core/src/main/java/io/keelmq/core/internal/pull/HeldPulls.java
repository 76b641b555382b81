package io.keelmq.core.internal.pull;

import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.EventLoop;
import io.keelmq.core.internal.session.SharedLimit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Keeps the pulls of one event loop that wait for a message, and wakes them when one arrives or their time is up. Only
 * {@link #onVisible} may be called from other threads.
 */
final class HeldPulls {

    private final EventLoop loop;
    private final Consumer<PendingPull> readAgain;
    /** Other threads take a set out of the map, but only the loop looks into one. */
    private final Map<TopicQueue, Set<PendingPull>> parked = new ConcurrentHashMap<>();

    private final Map<ClientConnection, Set<PendingPull>> byConnection = new HashMap<>();
    private final SharedLimit limit;

    HeldPulls(EventLoop loop, SharedLimit limit, Consumer<PendingPull> readAgain) {
        this.limit = limit;
        this.loop = loop;
        this.readAgain = readAgain;
    }

    /** The caller must then look at the queue once more, because a message may have arrived just before. */
    void park(PendingPull pull) {
        if (!pull.wasHeld()) {
            admit(pull);
        }
        Set<PendingPull> waiting = parked.computeIfAbsent(pull.queue, queue -> new LinkedHashSet<>(2));
        waiting.add(pull);
        pull.parkedIn = waiting;
    }

    /** Like {@link #park}, but the wait ends after this time at the latest. */
    void parkAtMost(PendingPull pull, long nanos) {
        park(pull);
        ScheduledFuture<?> timeout = Objects.requireNonNull(pull.timeout);
        if (timeout.getDelay(TimeUnit.NANOSECONDS) > nanos) {
            timeout.cancel(false);
            endHoldAfter(pull, nanos);
        }
    }

    private void admit(PendingPull pull) {
        ClientConnection connection = pull.connection;
        Set<PendingPull> ofConnection = byConnection.get(connection);
        if (ofConnection == null) {
            ofConnection = new HashSet<>();
            byConnection.put(connection, ofConnection);
            connection.onClose(() -> dropAll(connection));
        }
        limit.add(connection, pull.weight);
        ofConnection.add(pull);
        endHoldAfter(pull, pull.holdNanos);
    }

    private void endHoldAfter(PendingPull pull, long nanos) {
        pull.timeout = loop.schedule(
                () -> {
                    pull.holdNanos = 0;
                    wake(pull);
                },
                nanos);
    }

    /** Callable from any thread. */
    void onVisible(String topic, int queueId) {
        Set<PendingPull> waiting = parked.isEmpty() ? null : parked.remove(new TopicQueue(topic, queueId));
        if (waiting != null) {
            loop.execute(() -> List.copyOf(waiting).forEach(this::wake));
        }
    }

    private void wake(PendingPull pull) {
        if (unpark(pull)) {
            readAgain.accept(pull);
        }
    }

    @SuppressWarnings("ReferenceEquality") // a newer set for the queue must stay, even if it were equal
    private boolean unpark(PendingPull pull) {
        Set<PendingPull> waiting = pull.parkedIn;
        if (waiting == null) {
            return false;
        }
        pull.parkedIn = null;
        waiting.remove(pull);
        if (waiting.isEmpty() && parked.get(pull.queue) == waiting) {
            parked.remove(pull.queue);
        }
        return true;
    }

    /** Forgets a pull that is getting its response, whether or not it was held. */
    void release(PendingPull pull) {
        ScheduledFuture<?> timeout = pull.timeout;
        Set<PendingPull> ofConnection = timeout == null ? null : byConnection.get(pull.connection);
        if (timeout != null && ofConnection != null && ofConnection.remove(pull)) {
            limit.add(pull.connection, -pull.weight);
            timeout.cancel(false);
            unpark(pull);
        }
    }

    private void dropAll(ClientConnection connection) {
        for (PendingPull pull : List.copyOf(byConnection.getOrDefault(connection, Set.of()))) {
            pull.dropped = true;
            release(pull);
        }
        byConnection.remove(connection);
    }
}
