package io.keelmq.core.internal.pop;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.core.internal.session.ResponseReservation;
import io.keelmq.core.internal.session.ResultListener;
import io.keelmq.core.internal.session.SharedLimit;
import io.keelmq.core.internal.stats.TrafficCounters;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.delivery.PopQuery;
import io.keelmq.store.internal.delivery.PopResult;
import io.keelmq.store.internal.read.ReadFilter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs pops, and holds those that find nothing as long polls. A new message wakes only the pop that has waited longest,
 * and each pop that finds something wakes the next. Thread-safe.
 */
@SuppressWarnings("FutureReturnValueIgnored") // timers and callbacks only call back into this class
public final class HeldPops {

    /** Pops with equal keys want the same messages, so waking one of them is enough. */
    private record Key(String group, String topic, int queueId, boolean ordered, ReadFilter filter) {}

    private static final class WaitQueue {
        final Key key;
        final Set<HeldPop> parked = new LinkedHashSet<>();
        int pops;
        int running;
        long signals;
        long wakeAtMillis;

        WaitQueue(Key key) {
            this.key = key;
        }

        List<String> topics() {
            return List.of(key.topic(), Names.popRetryTopic(key.group(), key.topic()));
        }
    }

    private static final class HeldPop {
        final ClientConnection connection;
        final ResultListener<PoppedMessages> listener;
        final PopQuery query;
        final WaitQueue queue;
        final int weight;
        boolean mayWait;

        @Nullable
        ScheduledFuture<?> timeout;

        HeldPop(
                ClientConnection connection,
                ResultListener<PoppedMessages> listener,
                PopQuery query,
                WaitQueue queue,
                int weight) {
            this.weight = weight;
            this.connection = connection;
            this.listener = listener;
            this.query = query;
            this.queue = queue;
        }
    }

    private final DeliveryService delivery;
    private final TrafficCounters traffic;
    private final Map<Key, WaitQueue> queues = new HashMap<>();

    /** Read without the lock, so that topics which nobody pops pay nothing. */
    private final Map<String, Set<WaitQueue>> byTopic = new ConcurrentHashMap<>();

    private final SharedLimit limit;

    public HeldPops(DeliveryService delivery, TrafficCounters traffic, SharedLimit limit) {
        this.limit = limit;
        this.traffic = traffic;
        this.delivery = delivery;
    }

    /** Runs on the connection's event loop. */
    synchronized void serve(
            ClientConnection connection,
            ResultListener<PoppedMessages> listener,
            PopQuery query,
            long holdMillis,
            int weight) {
        limit.add(connection, weight);
        Key key = new Key(query.group(), query.topic(), query.queueId(), query.ordered(), query.selector());
        WaitQueue queue = queues.computeIfAbsent(key, WaitQueue::new);
        queue.topics()
                .forEach(topic ->
                        byTopic.computeIfAbsent(topic, name -> new HashSet<>()).add(queue));
        queue.pops++;
        HeldPop pop = new HeldPop(connection, listener, query, queue, weight);
        pop.mayWait = holdMillis > 0;
        if (pop.mayWait) {
            pop.timeout = connection.loop().schedule(() -> timeOut(pop), TimeUnit.MILLISECONDS.toNanos(holdMillis));
        }
        run(pop);
    }

    public void onVisible(String topic, int queueId) {
        if (byTopic.containsKey(topic)) {
            synchronized (this) {
                for (WaitQueue queue : List.copyOf(byTopic.getOrDefault(topic, Set.of()))) {
                    if (queue.key.queueId() < 0
                            || queue.key.queueId() == queueId
                            || !queue.key.topic().equals(topic)) {
                        signal(queue);
                    }
                }
            }
        }
    }

    private synchronized void signal(WaitQueue queue) {
        queue.signals++;
        if (queue.running == 0 && !queue.parked.isEmpty()) {
            HeldPop first = queue.parked.iterator().next();
            queue.parked.remove(first);
            run(first);
        }
    }

    /**
     * Nothing is leased to a consumer that has gone or does not read its responses, and such a consumer does not block
     * the others.
     */
    private void run(HeldPop pop) {
        long signals = takeTurn(pop.queue);
        ClientConnection connection = pop.connection;
        connection.loop().execute(() -> {
            if (connection.isReady()) {
                attempt(pop, signals);
            } else {
                passTurn(pop.queue);
                connection.whenReady(() -> attempt(pop, takeTurn(pop.queue)));
            }
        });
    }

    private synchronized long takeTurn(WaitQueue queue) {
        queue.running++;
        return queue.signals;
    }

    private synchronized void passTurn(WaitQueue queue) {
        queue.running--;
        signal(queue);
    }

    private void attempt(HeldPop pop, long signals) {
        if (!pop.connection.isOpen()) {
            remove(pop, true);
            respond(pop, PoppedMessages.NONE);
            return;
        }
        ResponseReservation reservation = pop.connection.newReservation();
        pop.connection.await(
                delivery.pop(pop.query, reservation),
                RequestWeight.HEAVY,
                popped -> {
                    try (reservation) {
                        onAttempt(pop, popped, signals);
                    }
                },
                failure -> {
                    reservation.close();
                    remove(pop, true);
                    pop.listener.onFailure(failure);
                },
                popped -> {});
    }

    private void onAttempt(HeldPop pop, PopResult popped, long signalsBefore) {
        if (!finishOrPark(pop, popped, signalsBefore)) {
            return;
        }
        if (!popped.parts().isEmpty()) {
            List<PopResult.Message> messages = popped.parts().stream()
                    .flatMap(part -> part.messages().stream())
                    .toList();
            traffic.delivered(
                    messages.size(),
                    messages.stream()
                            .mapToLong(message -> message.record().size())
                            .sum());
            respond(pop, PoppedMessages.of(popped));
        } else if (popped.outOfMemory()) {
            pop.listener.onFailure(new BrokerException(
                    Status.BUSY,
                    "the broker has no memory to spare for so large a response (maxUnsentBytes); try again"));
        } else {
            respond(pop, PoppedMessages.NONE);
        }
    }

    /** Returns true if the pop is finished, and false if it goes on waiting. */
    private synchronized boolean finishOrPark(HeldPop pop, PopResult popped, long signalsBefore) {
        WaitQueue queue = pop.queue;
        boolean mayBeMore = popped.remaining() > 0 || queue.signals != signalsBefore;
        if (!popped.parts().isEmpty() || !pop.mayWait) {
            if (!popped.parts().isEmpty()) {
                wakeOtherFilters(queue, popped.popTimeMillis());
            }
            remove(pop, mayBeMore || pop.query.ordered() || popped.outOfMemory());
            return true;
        }
        queue.running--;
        if (mayBeMore) {
            run(pop);
        } else {
            queue.parked.add(pop);
            wakeWhenFree(pop, popped);
        }
        return false;
    }

    /** The pop has been removed already, so an exception must not reach the code that would remove it again. */
    private static void respond(HeldPop pop, PoppedMessages messages) {
        try {
            pop.listener.onResult(messages);
        } catch (RuntimeException e) {
            pop.listener.onFailure(e);
        }
    }

    /** The group's pops with another filter may have stopped in front of a message that this pop has just taken. */
    private void wakeOtherFilters(WaitQueue queue, long nowMillis) {
        for (WaitQueue other : byTopic.getOrDefault(queue.key.topic(), Set.of())) {
            if (other.wakeAtMillis > nowMillis
                    && other.key.group().equals(queue.key.group())
                    && !other.key.filter().equals(queue.key.filter())) {
                signal(other);
            }
        }
    }

    private void wakeWhenFree(HeldPop pop, PopResult popped) {
        WaitQueue queue = pop.queue;
        if (popped.blockedUntilMillis() != 0
                && (queue.wakeAtMillis <= popped.popTimeMillis() || popped.blockedUntilMillis() < queue.wakeAtMillis)) {
            long waitMillis =
                    Math.min(popped.blockedUntilMillis() - popped.popTimeMillis(), TimeUnit.MINUTES.toMillis(1));
            queue.wakeAtMillis = popped.popTimeMillis() + waitMillis;
            pop.connection.loop().schedule(() -> signal(queue), TimeUnit.MILLISECONDS.toNanos(waitMillis + 1));
        }
    }

    private synchronized void timeOut(HeldPop pop) {
        pop.mayWait = false;
        if (pop.queue.parked.remove(pop)) {
            pop.queue.running++;
            remove(pop, false);
            respond(pop, PoppedMessages.NONE);
        }
    }

    private synchronized void remove(HeldPop pop, boolean wakeNext) {
        WaitQueue queue = pop.queue;
        limit.add(pop.connection, -pop.weight);
        queue.pops--;
        queue.running--;
        if (pop.timeout != null) {
            pop.timeout.cancel(false);
        }
        if (queue.pops == 0) {
            queues.remove(queue.key);
            queue.topics()
                    .forEach(topic -> byTopic.computeIfPresent(
                            topic, (name, rest) -> rest.remove(queue) && rest.isEmpty() ? null : rest));
        } else if (wakeNext) {
            signal(queue);
        }
    }
}
