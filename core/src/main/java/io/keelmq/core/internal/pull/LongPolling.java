package io.keelmq.core.internal.pull;

import io.keelmq.core.internal.offsets.ResetFences;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.EventLoop;
import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.core.internal.session.SharedLimit;
import io.keelmq.core.internal.stats.TrafficCounters;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.read.PullResult;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Reads messages for the pulls of one event loop. A pull that finds none is held until a message arrives or its time is
 * up.
 */
public final class LongPolling {
    private static final int CONGESTED_PULL_BYTES = 8 << 10;

    /**
     * How long a pull is held while members wait for each other. It is short, because RocketMQ's clients send a commit
     * only with their next pull.
     */
    private static final long BLOCKED_HOLD_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final EventLoop loop;
    private final MessageReader reader;
    private final DeliveryService delivery;
    private final TopicRegistry topics;
    private final ResetFences fences;
    private final TrafficCounters traffic;
    private final HeldPulls held;

    public LongPolling(
            EventLoop loop,
            MessageReader reader,
            DeliveryService delivery,
            TopicRegistry topics,
            ResetFences fences,
            TrafficCounters traffic,
            SharedLimit limit) {
        this.traffic = traffic;
        this.fences = fences;
        this.delivery = delivery;
        this.loop = loop;
        this.reader = reader;
        this.topics = topics;
        held = new HeldPulls(loop, limit, this::readWhenReady);
    }

    /** Callable from any thread. */
    public void onVisible(String topic, int queueId) {
        held.onVisible(topic, queueId);
    }

    /** Nothing is read for a consumer that does not read its responses. */
    private void readWhenReady(PendingPull pull) {
        pull.connection.whenReady(() -> read(pull));
    }

    void read(PendingPull pull) {
        if (pull.dropped) {
            return;
        }
        try {
            if (pull.wasHeld()) {
                topics.requireReadable(pull.queue.topic(), pull.queue.queueId());
            }
            if (redirectAfterReset(pull)) {
                return;
            }
            CompletableFuture<PullResult> reading =
                    reader.pull(pull.query(loop.isCongested() ? CONGESTED_PULL_BYTES : Integer.MAX_VALUE));
            if (reading.isDone() && reading.join().skipped().isEmpty()) {
                onRead(pull, reading.join());
            } else {
                ClientConnection connection = pull.connection;
                connection.await(
                        reading.thenCompose(result -> storeSkipped(pull.group, result)),
                        RequestWeight.LIGHT,
                        result -> connection.whenReady(() -> onRead(pull, result)),
                        failure -> fail(pull, failure),
                        PullResult::close);
            }
        } catch (RuntimeException e) {
            fail(pull, e);
        }
    }

    private boolean redirectAfterReset(PendingPull pull) {
        String topic = pull.queue.topic();
        int queueId = pull.queue.queueId();
        OptionalLong target = pull.group == null
                ? OptionalLong.empty()
                : fences.redirect(pull.group, topic, queueId, pull.connection);
        if (target.isEmpty() && pull.shared != null) {
            target = pull.shared.missedReset();
        }
        if (target.isPresent()) {
            if (pull.shared != null) {
                pull.shared.onReset();
            }
            held.release(pull);
            pull.listener.onResult(new PulledMessages(
                    PulledMessages.Outcome.OFFSET_RESET,
                    target.getAsLong(),
                    reader.minOffset(topic, queueId),
                    reader.maxOffset(topic, queueId),
                    List.of(),
                    0,
                    () -> {}));
        }
        return target.isPresent();
    }

    private CompletableFuture<PullResult> storeSkipped(@Nullable String group, PullResult result) {
        if (group == null || result.skipped().isEmpty()) {
            return CompletableFuture.completedFuture(result);
        }
        return delivery.handleSkipped(group, result.skipped())
                .whenComplete((done, failure) -> {
                    if (failure != null) {
                        result.close();
                    }
                })
                .thenApply(done -> result);
    }

    private void onRead(PendingPull pull, PullResult result) {
        try {
            if (pull.shared != null) {
                pull.shared.onRead(result);
            }
            if (pull.dropped) {
                result.close();
            } else if (pull.holdNanos > 0 && result.status() == PullResult.Status.BLOCKED) {
                pull.offset = result.nextOffset();
                result.close();
                held.parkAtMost(pull, BLOCKED_HOLD_NANOS);
            } else if (keepsWaiting(pull, result.status())) {
                pull.offset = result.nextOffset();
                result.close();
                park(pull);
            } else {
                held.release(pull);
                traffic.delivered(result.messages(), result.bytes());
                pull.listener.onResult(new PulledMessages(
                        outcomeOf(pull, result),
                        result.nextOffset(),
                        result.minOffset(),
                        result.maxOffset(),
                        result.records(),
                        result.bytes(),
                        result::close));
            }
        } catch (RuntimeException e) {
            fail(pull, e);
        }
    }

    /** A backlog without a match is reported at once, so that the consumer's offset moves on. */
    private static boolean keepsWaiting(PendingPull pull, PullResult.Status status) {
        return pull.holdNanos > 0
                && (status == PullResult.Status.AT_END || (status == PullResult.Status.NO_MATCH && pull.wasHeld()));
    }

    private void park(PendingPull pull) {
        if (pull.shared != null && pull.shared.owesCommit()) {
            held.parkAtMost(pull, BLOCKED_HOLD_NANOS);
        } else {
            held.park(pull);
        }
        String topic = pull.queue.topic();
        if (reader.maxOffset(topic, pull.queue.queueId()) > pull.offset
                || topics.find(topic) == null
                || (pull.group != null && fences.isPending(pull.group, topic, pull.queue.queueId()))) {
            held.onVisible(topic, pull.queue.queueId());
        }
    }

    private static PulledMessages.Outcome outcomeOf(PendingPull pull, PullResult result) {
        return switch (result.status()) {
            case FOUND -> PulledMessages.Outcome.FOUND;
            case NO_MATCH -> PulledMessages.Outcome.NO_MATCH;
            case AT_END, BLOCKED ->
                pull.skippedMessages(result.nextOffset())
                        ? PulledMessages.Outcome.NO_MATCH
                        : PulledMessages.Outcome.AT_END;
            case BELOW_MIN, BEYOND_END -> PulledMessages.Outcome.OUT_OF_RANGE;
        };
    }

    private void fail(PendingPull pull, Throwable failure) {
        held.release(pull);
        pull.listener.onFailure(failure);
    }
}
