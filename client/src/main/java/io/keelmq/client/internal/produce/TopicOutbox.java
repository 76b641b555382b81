package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.route.Brokers;
import io.keelmq.client.internal.route.NameService;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.client.internal.send.Envelope;
import io.keelmq.client.internal.send.SendReceipt;
import io.keelmq.client.internal.send.Sender;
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
 * Sends the messages of one topic, and tries them again. When its route changes it lets the batches under way end, and
 * deals what is left anew, so no message passes an earlier one with its key. Network thread only.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the callback takes both outcomes
final class TopicOutbox implements TopicRouter.Listener {
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

    private final Sender sender;
    private final NetworkThread thread;
    private final String group;
    private final Consumer<List<Pending>> settled;
    private final TopicRouter router;

    private final Deque<Pending> unplaced = new ArrayDeque<>();
    private final Set<Lane> occupied = new LinkedHashSet<>();

    /** Messages whose ordering key has no lane now. */
    private final Deque<Pending> held = new ArrayDeque<>();

    private Lanes lanes = new Lanes(List.of(), List.of());
    private @Nullable Lanes nextLanes;
    private @Nullable ClientException keyTrouble;
    private @Nullable ClientException routeTrouble;
    private int underWay;
    private boolean tickIsSet;

    TopicOutbox(
            String topic,
            NameService nameService,
            Brokers brokers,
            NetworkThread thread,
            String group,
            Consumer<List<Pending>> settled) {
        sender = new Sender(nameService, brokers);
        this.thread = thread;
        this.group = group;
        this.settled = settled;
        router = new TopicRouter(topic, nameService, sender, new KeyLookup(topic, brokers), this);
    }

    private boolean isRouted() {
        return router.hasRoute() && nextLanes == null;
    }

    /** Call {@link #pump} after the last. */
    void add(Pending message) {
        if (message.orderingKey != null) {
            router.useKeys();
        }
        Lane lane = isRouted() ? lanes.laneOf(message) : null;
        if (lane == null) {
            (isRouted() ? held : unplaced).add(message);
        } else {
            lane.waiting.add(message);
            occupied.add(lane);
        }
    }

    /** Sends what may be sent, and fails what is overdue. */
    void pump() {
        long nowNanos = System.nanoTime();
        if (nextLanes != null && underWay == 0) {
            List<Pending> all = takeAllWaiting();
            lanes = nextLanes;
            nextLanes = null;
            all.forEach(this::add);
        }
        expire(unplaced, message -> routeTrouble, nowNanos);
        expire(held, this::troubleOfHeld, nowNanos);
        while (isRouted() && !unplaced.isEmpty()) {
            add(unplaced.remove());
        }
        lanes.endRun();
        lanes.forgive(nowNanos);
        boolean hasWork = hasWaiting();
        for (Lane lane : List.copyOf(occupied)) {
            expire(lane.waiting, message -> lane.trouble, nowNanos);
            while (isRouted() && lane.maySend(nowNanos)) {
                send(lane, lane.takeBatch());
            }
        }
        occupied.removeIf(lane -> lane.waiting.isEmpty());
        if (!held.isEmpty()) {
            router.awaitKeys();
        }
        if (!tickIsSet && hasWaiting()) {
            tickIsSet = true;
            thread.schedule(this::tick, TICK_NANOS);
        }
        if (hasWork) {
            router.lookIfDue(nowNanos);
        }
    }

    private boolean hasWaiting() {
        return !unplaced.isEmpty() || !held.isEmpty() || !occupied.isEmpty();
    }

    private @Nullable ClientException troubleOfHeld(Pending message) {
        ClientException absence = lanes.absenceFor(message);
        return absence != null ? absence : keyTrouble;
    }

    private void tick() {
        tickIsSet = false;
        pump();
    }

    private void expire(Deque<Pending> waiting, Function<Pending, @Nullable ClientException> troubleOf, long nowNanos) {
        List<Pending> overdue = new ArrayList<>(0);
        while (!waiting.isEmpty() && waiting.element().isOverdue(nowNanos)) {
            Pending message = waiting.remove();
            ClientException trouble = troubleOf.apply(message);
            message.lastFailure = trouble != null ? trouble : message.lastFailure;
            overdue.add(message.timeOut());
        }
        settleFailed(overdue);
    }

    /** The messages that wait behind these with the same ordering key fail with them. */
    private void settleFailed(List<Pending> failed) {
        FailedKeys keys = new FailedKeys(failed);
        if (!keys.isEmpty()) {
            Predicate<Pending> follows = message -> keys.blocks(message) && failed.add(keys.fail(message));
            unplaced.removeIf(follows);
            held.removeIf(follows);
            occupied.forEach(lane -> lane.waiting.removeIf(follows));
        }
        settled.accept(failed);
    }

    private List<Pending> takeAllWaiting() {
        List<Pending> all = new ArrayList<>(unplaced);
        unplaced.clear();
        all.addAll(held);
        held.clear();
        for (Lane lane : occupied) {
            all.addAll(lane.waiting);
            lane.waiting.clear();
        }
        occupied.clear();
        all.sort(Comparator.comparingLong(message -> message.sequence));
        return all;
    }

    @Override
    public void routed(List<TopicQueue> queues, List<KeySlot> keySlots) {
        routeTrouble = null;
        nextLanes = queues.equals(lanes.queues) && keySlots.equals(lanes.keySlots) ? null : new Lanes(queues, keySlots);
        pump();
    }

    @Override
    public void keysUnrouted(ClientException cause, boolean forGood) {
        keyTrouble = cause;
        if (forGood) {
            List<Pending> failed = new ArrayList<>(held);
            held.clear();
            failed.forEach(message -> message.fail(cause));
            settleFailed(failed);
        }
    }

    @Override
    public void unrouted(ClientException cause, boolean forGood) {
        routeTrouble = cause;
        if (forGood) {
            settled.accept(takeAllWaiting().stream()
                    .map(message -> message.fail(cause))
                    .toList());
        }
    }

    private void send(Lane lane, List<Pending> batch) {
        underWay++;
        List<Envelope> envelopes =
                batch.stream().map(message -> message.envelope).toList();
        CompletableFuture<List<SendReceipt>> sending = batch.get(0).mode == Pending.Mode.ONE_WAY
                ? sender.sendOneWay(lane.queue, envelopes, group)
                : sender.send(lane.queue, envelopes, group);
        sending.whenComplete((receipts, failure) -> {
            underWay--;
            lane.answered(batch);
            if (failure == null) {
                lane.succeeded();
                for (int i = 0; i < receipts.size(); i++) {
                    batch.get(i).receipt = receipts.get(i);
                }
                settled.accept(batch);
            } else {
                failed(lane, batch, Futures.causeOf(failure));
            }
            pump();
        });
    }

    private void failed(Lane lane, List<Pending> batch, ClientException cause) {
        SendFault fault = SendFault.of(cause);
        List<Pending> again = new ArrayList<>();
        List<Pending> ended = new ArrayList<>();
        for (Pending message : batch) {
            if (fault.allowsRetry(message, batch.size())) {
                again.add(message);
            } else {
                ended.add(message.fail(cause));
            }
        }
        lane.putBack(again);
        occupied.add(lane);
        settleFailed(ended);
        if (cause.isTemporary()) {
            leave(lane, cause);
        } else if (fault.blamesRoute() && !again.isEmpty()) {
            router.discard();
        }
    }

    /** What has no key goes on to another broker, if there is one. */
    private void leave(Lane lane, ClientException cause) {
        long nowNanos = System.nanoTime();
        lane.pause(nowNanos, cause);
        lanes.avoid(lane.queue.broker(), nowNanos);
        router.doubt();
        if (isRouted() && lanes.hasSoundBroker()) {
            List<Pending> all = List.copyOf(lane.waiting);
            lane.waiting.clear();
            all.forEach(this::add);
        }
    }
}
