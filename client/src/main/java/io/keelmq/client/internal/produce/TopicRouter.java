package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.route.NameService;
import io.keelmq.client.internal.route.Route;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.client.internal.send.Sender;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Looks up where a topic's sends go: at first, every half minute of use, and at once after a failure. Network thread only. */
@SuppressWarnings("FutureReturnValueIgnored") // the callback takes both outcomes
final class TopicRouter {
    private static final long MAX_AGE_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final long MIN_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    interface Listener {
        /** There are no {@code keySlots} while they are not known. */
        void routed(List<TopicQueue> queues, List<KeySlot> keySlots);

        /** As {@link #unrouted}, but only for messages with an ordering key. */
        void keysUnrouted(ClientException cause, boolean forGood);

        /** Unless {@code forGood}, it will look again. */
        void unrouted(ClientException cause, boolean forGood);
    }

    private final String topic;
    private final NameService nameService;
    private final Sender sender;
    private final Listener listener;
    private final KeyLookup keyLookup;

    /** Empty while there are none that can be trusted. */
    private List<TopicQueue> queues = List.of();

    private Optional<Route> route = Optional.empty();
    private List<KeySlot> keySlots = List.of();
    private boolean keysInUse;
    private boolean lookingForKeys;

    /** Tells a lookup of keys that a broker has since called the route wrong. */
    private int discards;

    private boolean doubted;
    private boolean looking;
    private long lookedAtNanos = System.nanoTime() - MAX_AGE_NANOS;
    private boolean lastLookWasRoutine = true;

    TopicRouter(String topic, NameService nameService, Sender sender, KeyLookup keyLookup, Listener listener) {
        this.topic = topic;
        this.nameService = nameService;
        this.sender = sender;
        this.keyLookup = keyLookup;
        this.listener = listener;
    }

    boolean hasRoute() {
        return !queues.isEmpty();
    }

    /** A broker has not answered. The route still serves if the name service has none: the broker may be restarting. */
    void doubt() {
        doubted = true;
    }

    /** From now on each lookup also covers the queues of ordering keys. */
    void useKeys() {
        keysInUse = true;
    }

    /** Messages with an ordering key wait for a queue. */
    void awaitKeys() {
        doubted |= !lookingForKeys && !looking;
    }

    /** A broker has said that the route is wrong. */
    void discard() {
        discards++;
        keySlots = List.of();
        queues = List.of();
        doubted = true;
    }

    void lookIfDue(long nowNanos) {
        long ageNanos = nowNanos - lookedAtNanos;
        boolean urgent = (doubted || queues.isEmpty()) && (lastLookWasRoutine || ageNanos >= MIN_GAP_NANOS);
        if (looking || !(urgent || ageNanos >= MAX_AGE_NANOS)) {
            return;
        }
        looking = true;
        lastLookWasRoutine = !doubted;
        doubted = false;
        lookedAtNanos = nowNanos;
        nameService.routeAsync(topic).thenCompose(this::queuesIn).whenComplete(this::found);
    }

    private CompletableFuture<List<TopicQueue>> queuesIn(Optional<Route> found) {
        route = found;
        boolean brokersAreAway = route.map(
                        known -> known.readable().isEmpty() && known.writable().isEmpty())
                .orElse(true);
        return hasRoute() && brokersAreAway ? CompletableFuture.completedFuture(queues) : sender.queuesIn(topic, route);
    }

    private void found(List<TopicQueue> fresh, @Nullable Throwable failure) {
        looking = false;
        if (failure == null) {
            queues = fresh;
            lookForKeys();
            listener.routed(fresh, keySlots);
            return;
        }
        ClientException cause = Futures.causeOf(failure);
        // An address that has never answered is most likely wrong, and nobody should wait long to hear that.
        boolean forGood = !cause.isTemporary() || !nameService.hasEverAnswered();
        if (forGood) {
            queues = List.of();
        }
        lastLookWasRoutine = forGood;
        listener.unrouted(cause, forGood);
    }

    /** Apart from the route's lookup, so that a broker which does not respond delays no message without a key. */
    private void lookForKeys() {
        if (!keysInUse || lookingForKeys) {
            return;
        }
        lookingForKeys = true;
        int discardsBefore = discards;
        keyLookup.find(route, queues).whenComplete((slots, failure) -> {
            lookingForKeys = false;
            if (failure != null) {
                ClientException cause = Futures.causeOf(failure);
                listener.keysUnrouted(cause, !cause.isTemporary());
            } else if (discards == discardsBefore && hasRoute()) {
                keySlots = slots;
                listener.routed(queues, slots);
            }
        });
    }
}
