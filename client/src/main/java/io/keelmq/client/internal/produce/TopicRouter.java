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

/**
 * Keeps a producer's route for one topic current. It refreshes the route on first use, every 30 s of use, and right
 * after a failure. Network thread only.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the callback handles success and failure
final class TopicRouter {
    private static final long MAX_AGE_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final long MIN_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    interface Listener {
        /** Reports a route. {@code keySlots} is empty until the key layout is known. */
        void onRoute(List<TopicQueue> queues, List<KeySlot> keySlots);

        /** Reports a failure that affects only messages with an ordering key. */
        void onKeyLookupFailed(ClientException cause, boolean permanent);

        /** Reports a failed refresh, which is repeated unless the failure is {@code permanent}. */
        void onRouteFailed(ClientException cause, boolean permanent);
    }

    private final String topic;
    private final NameServiceClient nameService;
    private final SendClient sender;
    private final Listener listener;
    private final KeyQueueResolver keyResolver;

    /** The writable queues; empty while there is no valid route. */
    private List<TopicQueue> queues = List.of();

    private Optional<Route> route = Optional.empty();
    private List<KeySlot> keySlots = List.of();
    private boolean keysInUse;
    private boolean resolvingKeys;

    /** Lets a key lookup detect that the route was invalidated while it was in flight. */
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

    /**
     * Called when a broker did not respond. The old route is kept if the name service has none, because the broker may
     * be restarting.
     */
    void requestRefresh() {
        refreshRequested = true;
    }

    /** Makes each refresh from now on also resolve the queues of ordering keys. */
    void useKeys() {
        keysInUse = true;
    }

    /** Requests a refresh because messages with an ordering key are waiting for a queue. */
    void awaitKeys() {
        refreshRequested |= !resolvingKeys && !refreshing;
    }

    /** Drops the route because a broker has reported that it is wrong. */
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
        // An address that has never responded is probably wrong, so the send fails at once.
        boolean permanent = !cause.isTemporary() || !nameService.hasEverResponded();
        if (permanent) {
            queues = List.of();
        }
        lastRefreshWasRoutine = permanent;
        listener.onRouteFailed(cause, permanent);
    }

    /** Runs separately from the route lookup, so that an unresponsive broker does not delay messages without a key. */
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
