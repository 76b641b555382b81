package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.NameServiceClient;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.client.internal.send.EncodedMessage;
import io.keelmq.client.internal.send.SendClient;
import io.keelmq.client.internal.send.SendReceipt;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Sends one topic's messages in batches, and retries failed ones. When the route changes, it waits for the batches in
 * flight before it redistributes the rest, so no message overtakes an earlier one with the same key. Network thread
 * only.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the callback handles success and failure
final class TopicSender implements TopicRouter.Listener {
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

    private final SendClient sender;
    private final NetworkThread thread;
    private final String group;
    private final Consumer<List<PendingSend>> onCompleted;
    private final TopicRouter router;

    private final Deque<PendingSend> unrouted = new ArrayDeque<>();
    private final Set<SendQueue> nonEmptyQueues = new LinkedHashSet<>();

    /** Messages whose ordering key has no available queue. */
    private final Deque<PendingSend> awaitingKeyQueue = new ArrayDeque<>();

    private QueueSelector selector = new QueueSelector(List.of(), List.of());
    private @Nullable QueueSelector nextSelector;
    private @Nullable ClientException keyLookupFailure;
    private @Nullable ClientException routeFailure;
    private int inFlight;
    private boolean tickScheduled;

    TopicSender(
            String topic,
            NameServiceClient nameService,
            BrokerClient brokers,
            NetworkThread thread,
            String group,
            Consumer<List<PendingSend>> onCompleted) {
        sender = new SendClient(nameService, brokers);
        this.thread = thread;
        this.group = group;
        this.onCompleted = onCompleted;
        router = new TopicRouter(topic, nameService, sender, new KeyQueueResolver(topic, brokers), this);
    }

    private boolean isRouted() {
        return router.hasRoute() && nextSelector == null;
    }

    /** Queues a message. Call {@link #sendReady} after adding the last one. */
    void add(PendingSend message) {
        if (message.orderingKey != null) {
            router.useKeys();
        }
        SendQueue sendQueue = isRouted() ? selector.select(message) : null;
        if (sendQueue == null) {
            (isRouted() ? awaitingKeyQueue : unrouted).add(message);
        } else {
            sendQueue.pending.add(message);
            nonEmptyQueues.add(sendQueue);
        }
    }

    /** Sends the batches that are ready, and fails the messages whose send timeout has expired. */
    void sendReady() {
        long nowNanos = System.nanoTime();
        if (nextSelector != null && inFlight == 0) {
            List<PendingSend> all = takeAllWaiting();
            selector = nextSelector;
            nextSelector = null;
            all.forEach(this::add);
        }
        expire(unrouted, message -> routeFailure, nowNanos);
        expire(awaitingKeyQueue, this::keyQueueFailure, nowNanos);
        while (isRouted() && !unrouted.isEmpty()) {
            add(unrouted.remove());
        }
        selector.rotate();
        selector.expireFailures(nowNanos);
        boolean hasWork = hasWaiting();
        for (SendQueue sendQueue : List.copyOf(nonEmptyQueues)) {
            expire(sendQueue.pending, message -> sendQueue.lastFailure, nowNanos);
            while (isRouted() && sendQueue.maySend(nowNanos)) {
                send(sendQueue, sendQueue.takeBatch());
            }
        }
        nonEmptyQueues.removeIf(sendQueue -> sendQueue.pending.isEmpty());
        if (!awaitingKeyQueue.isEmpty()) {
            router.awaitKeys();
        }
        if (!tickScheduled && hasWaiting()) {
            tickScheduled = true;
            thread.schedule(this::tick, TICK_NANOS);
        }
        if (hasWork) {
            router.refreshIfDue(nowNanos);
        }
    }

    private boolean hasWaiting() {
        return !unrouted.isEmpty() || !awaitingKeyQueue.isEmpty() || !nonEmptyQueues.isEmpty();
    }

    private @Nullable ClientException keyQueueFailure(PendingSend message) {
        ClientException absence = selector.unavailableCause(message);
        return absence != null ? absence : keyLookupFailure;
    }

    private void tick() {
        tickScheduled = false;
        sendReady();
    }

    private void expire(
            Deque<PendingSend> waiting, Function<PendingSend, @Nullable ClientException> failureOf, long nowNanos) {
        List<PendingSend> overdue = new ArrayList<>(0);
        while (!waiting.isEmpty() && waiting.element().isExpired(nowNanos)) {
            PendingSend message = waiting.remove();
            ClientException failure = failureOf.apply(message);
            message.lastFailure = failure != null ? failure : message.lastFailure;
            overdue.add(message.timeOut());
        }
        completeFailed(overdue);
    }

    /** Completes failed sends, and also fails the pending messages that follow them with the same ordering key. */
    private void completeFailed(List<PendingSend> failed) {
        FailedOrderingKeys keys = new FailedOrderingKeys(failed);
        if (!keys.isEmpty()) {
            Predicate<PendingSend> follows = message -> keys.blocks(message) && failed.add(keys.fail(message));
            unrouted.removeIf(follows);
            awaitingKeyQueue.removeIf(follows);
            nonEmptyQueues.forEach(sendQueue -> sendQueue.pending.removeIf(follows));
        }
        onCompleted.accept(failed);
    }

    private List<PendingSend> takeAllWaiting() {
        List<PendingSend> all = new ArrayList<>(unrouted);
        unrouted.clear();
        all.addAll(awaitingKeyQueue);
        awaitingKeyQueue.clear();
        for (SendQueue sendQueue : nonEmptyQueues) {
            all.addAll(sendQueue.pending);
            sendQueue.pending.clear();
        }
        nonEmptyQueues.clear();
        all.sort(Comparator.comparingLong(message -> message.sequence));
        return all;
    }

    @Override
    public void onRoute(List<TopicQueue> queues, List<KeySlot> keySlots) {
        routeFailure = null;
        nextSelector = queues.equals(selector.queues) && keySlots.equals(selector.keySlots)
                ? null
                : new QueueSelector(queues, keySlots);
        sendReady();
    }

    @Override
    public void onKeyLookupFailed(ClientException cause, boolean permanent) {
        keyLookupFailure = cause;
        if (permanent) {
            List<PendingSend> failed = new ArrayList<>(awaitingKeyQueue);
            awaitingKeyQueue.clear();
            failed.forEach(message -> message.fail(cause));
            completeFailed(failed);
        }
    }

    @Override
    public void onRouteFailed(ClientException cause, boolean permanent) {
        routeFailure = cause;
        if (permanent) {
            onCompleted.accept(takeAllWaiting().stream()
                    .map(message -> message.fail(cause))
                    .toList());
        }
    }

    private void send(SendQueue sendQueue, List<PendingSend> batch) {
        inFlight++;
        List<EncodedMessage> encoded =
                batch.stream().map(message -> message.encoded).toList();
        CompletableFuture<List<SendReceipt>> sending = batch.get(0).mode == PendingSend.Mode.ONE_WAY
                ? sender.sendOneWay(sendQueue.queue, encoded, group)
                : sender.send(sendQueue.queue, encoded, group);
        sending.whenComplete((receipts, failure) -> {
            inFlight--;
            sendQueue.onCompleted(batch);
            if (failure == null) {
                sendQueue.succeeded();
                for (int i = 0; i < receipts.size(); i++) {
                    batch.get(i).receipt = receipts.get(i);
                }
                onCompleted.accept(batch);
            } else {
                onSendFailed(sendQueue, batch, Futures.causeOf(failure));
            }
            sendReady();
        });
    }

    private void onSendFailed(SendQueue sendQueue, List<PendingSend> batch, ClientException cause) {
        SendRetryPolicy fault = SendRetryPolicy.of(cause);
        List<PendingSend> again = new ArrayList<>();
        List<PendingSend> ended = new ArrayList<>();
        for (PendingSend message : batch) {
            if (fault.allowsRetry(message, batch.size())) {
                again.add(message);
            } else {
                ended.add(message.fail(cause));
            }
        }
        sendQueue.putBack(again);
        nonEmptyQueues.add(sendQueue);
        completeFailed(ended);
        if (cause.isTemporary()) {
            failOver(sendQueue, cause);
        } else if (fault.indicatesStaleRoute() && !again.isEmpty()) {
            router.invalidate();
        }
    }

    /** Backs off from a failed queue, and moves its messages without a key to another broker if there is one. */
    private void failOver(SendQueue sendQueue, ClientException cause) {
        long nowNanos = System.nanoTime();
        sendQueue.backOff(nowNanos, cause);
        selector.markFailed(sendQueue.queue.broker(), nowNanos);
        router.requestRefresh();
        if (isRouted() && selector.hasHealthyBroker()) {
            List<PendingSend> all = List.copyOf(sendQueue.pending);
            sendQueue.pending.clear();
            all.forEach(this::add);
        }
    }
}
