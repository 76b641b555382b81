package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Failures;
import io.keelmq.client.internal.connection.NetworkThread;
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
    private Lanes lanes = new Lanes(List.of());
    private @Nullable List<TopicQueue> nextQueues;
    private @Nullable ClientException routeTrouble;
    private int underWay;
    private boolean tickIsSet;

    TopicOutbox(
            String topic,
            NameService nameService,
            Sender sender,
            NetworkThread thread,
            String group,
            Consumer<List<Pending>> settled) {
        this.sender = sender;
        this.thread = thread;
        this.group = group;
        this.settled = settled;
        router = new TopicRouter(topic, nameService, sender, this);
    }

    private boolean isRouted() {
        return router.hasRoute() && nextQueues == null;
    }

    /** Call {@link #pump} after the last. */
    void add(Pending message) {
        if (isRouted()) {
            Lane lane = lanes.laneOf(message);
            lane.waiting.add(message);
            occupied.add(lane);
        } else {
            unplaced.add(message);
        }
    }

    /** Sends what may be sent, and fails what is overdue. */
    void pump() {
        long nowNanos = System.nanoTime();
        if (nextQueues != null && underWay == 0) {
            List<Pending> all = takeAllWaiting();
            lanes = new Lanes(nextQueues);
            nextQueues = null;
            all.forEach(this::add);
        }
        expire(unplaced, routeTrouble, nowNanos);
        while (isRouted() && !unplaced.isEmpty()) {
            add(unplaced.remove());
        }
        lanes.endRun();
        lanes.forgive(nowNanos);
        boolean hasWork = !unplaced.isEmpty() || !occupied.isEmpty();
        for (Lane lane : List.copyOf(occupied)) {
            expire(lane.waiting, lane.trouble, nowNanos);
            while (isRouted() && lane.maySend(nowNanos)) {
                send(lane, lane.takeBatch());
            }
        }
        occupied.removeIf(lane -> lane.waiting.isEmpty());
        if (!tickIsSet && (!unplaced.isEmpty() || !occupied.isEmpty())) {
            tickIsSet = true;
            thread.schedule(this::tick, TICK_NANOS);
        }
        if (hasWork) {
            router.lookIfDue(nowNanos);
        }
    }

    private void tick() {
        tickIsSet = false;
        pump();
    }

    private void expire(Deque<Pending> waiting, @Nullable ClientException trouble, long nowNanos) {
        List<Pending> overdue = new ArrayList<>(0);
        while (!waiting.isEmpty() && waiting.element().isOverdue(nowNanos)) {
            Pending message = waiting.remove();
            message.lastFailure = trouble != null ? trouble : message.lastFailure;
            overdue.add(message.timeOut());
        }
        settled.accept(overdue);
    }

    private List<Pending> takeAllWaiting() {
        List<Pending> all = new ArrayList<>(unplaced);
        unplaced.clear();
        for (Lane lane : occupied) {
            all.addAll(lane.waiting);
            lane.waiting.clear();
        }
        occupied.clear();
        all.sort(Comparator.comparingLong(message -> message.sequence));
        return all;
    }

    @Override
    public void routed(List<TopicQueue> queues) {
        routeTrouble = null;
        nextQueues = queues.equals(lanes.queues) ? null : queues;
        pump();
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
                failed(lane, batch, Failures.causeOf(failure));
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
        settled.accept(ended);
        lane.putBack(again);
        occupied.add(lane);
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
