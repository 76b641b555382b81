package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.route.NameServiceClient;
import io.keelmq.client.internal.route.Route;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.client.internal.send.SendClient;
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
        void onRoute(List<TopicQueue> queues, List<KeySlot> keySlots);

        /** As {@link #onRouteFailed}, but only for messages with an ordering key. */
        void onKeyLookupFailed(ClientException cause, boolean permanent);

        /** Unless {@code forGood}, it will look again. */
        void onRouteFailed(ClientException cause, boolean permanent);
    }

    private final String topic;
    private final NameServiceClient nameService;
    private final SendClient sender;
    private final Listener listener;
    private final KeyQueueResolver keyResolver;

    /** Empty while there are none that can be trusted. */
    private List<TopicQueue> queues = List.of();

    private Optional<Route> route = Optional.empty();
    private List<KeySlot> keySlots = List.of();
    private boolean keysInUse;
    private boolean resolvingKeys;

    /** Tells a lookup of keys that a broker has since called the route wrong. */
    private int invalidations;

    private boolean refreshRequested;
    private boolean refreshing;
    private long refreshedAtNanos = System.nanoTime() - MAX_AGE_NANOS;
    private boolean lastRefreshWasRoutine = true;

    TopicRouter(
            String topic,
            NameServiceClient nameService,
            SendClient sender,
            KeyQueueResolver keyResolver,
            Listener listener) {
        this.topic = topic;
        this.nameService = nameService;
        this.sender = sender;
        this.keyResolver = keyResolver;
        this.listener = listener;
    }

    boolean hasRoute() {
        return !queues.isEmpty();
    }

    /** A broker has not answered. The route still serves if the name service has none: the broker may be restarting. */
    void requestRefresh() {
        refreshRequested = true;
    }

    /** From now on each lookup also covers the queues of ordering keys. */
    void useKeys() {
        keysInUse = true;
    }

    /** Messages with an ordering key wait for a queue. */
    void awaitKeys() {
        refreshRequested |= !resolvingKeys && !refreshing;
    }

    /** A broker has said that the route is wrong. */
    void invalidate() {
        invalidations++;
        keySlots = List.of();
        queues = List.of();
        refreshRequested = true;
    }

    void refreshIfDue(long nowNanos) {
        long ageNanos = nowNanos - refreshedAtNanos;
        boolean urgent = (refreshRequested || queues.isEmpty()) && (lastRefreshWasRoutine || ageNanos >= MIN_GAP_NANOS);
        if (refreshing || !(urgent || ageNanos >= MAX_AGE_NANOS)) {
            return;
        }
        refreshing = true;
        lastRefreshWasRoutine = !refreshRequested;
        refreshRequested = false;
        refreshedAtNanos = nowNanos;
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
        refreshing = false;
        if (failure == null) {
            queues = fresh;
            resolveKeyQueues();
            listener.onRoute(fresh, keySlots);
            return;
        }
        ClientException cause = Futures.causeOf(failure);
        // An address that has never answered is most likely wrong, and nobody should wait long to hear that.
        boolean permanent = !cause.isTemporary() || !nameService.hasEverResponded();
        if (permanent) {
            queues = List.of();
        }
        lastRefreshWasRoutine = permanent;
        listener.onRouteFailed(cause, permanent);
    }

    /** Apart from the route's lookup, so that a broker which does not respond delays no message without a key. */
    private void resolveKeyQueues() {
        if (!keysInUse || resolvingKeys) {
            return;
        }
        resolvingKeys = true;
        int discardsBefore = invalidations;
        keyResolver.find(route, queues).whenComplete((slots, failure) -> {
            resolvingKeys = false;
            if (failure != null) {
                ClientException cause = Futures.causeOf(failure);
                listener.onKeyLookupFailed(cause, !cause.isTemporary());
            } else if (invalidations == discardsBefore && hasRoute()) {
                keySlots = slots;
                listener.onRoute(queues, slots);
            }
        });
    }
}
