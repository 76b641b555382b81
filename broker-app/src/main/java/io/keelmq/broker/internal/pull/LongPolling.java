package io.keelmq.broker.internal.pull;

import io.keelmq.broker.internal.network.Allowance;
import io.keelmq.broker.internal.network.Connection;
import io.keelmq.broker.internal.network.Loop;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.broker.internal.offsets.Resets;
import io.keelmq.broker.internal.stats.Traffic;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.request.PullResponse;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.read.PullResult;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads for the pulls of one event loop, and holds those that find nothing until there is something. */
public final class LongPolling {
    private static final int CONGESTED_PULL_BYTES = 8 << 10;

    /** While members wait for each other. It is short because RocketMQ's clients send a commit with their next pull. */
    private static final long WAITING_HOLD_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Loop loop;
    private final MessageReader reader;
    private final DeliveryService delivery;
    private final Topics topics;
    private final Resets resets;
    private final Traffic traffic;
    private final HeldPulls held;

    public LongPolling(
            Loop loop,
            MessageReader reader,
            DeliveryService delivery,
            Topics topics,
            Resets resets,
            Traffic traffic,
            Allowance holds) {
        this.traffic = traffic;
        this.resets = resets;
        this.delivery = delivery;
        this.loop = loop;
        this.reader = reader;
        this.topics = topics;
        held = new HeldPulls(loop, holds, this::readWhenReady);
    }

    /** Any thread. */
    public void onVisible(String topic, int queueId) {
        held.onVisible(topic, queueId);
    }

    /** Nothing is read for a consumer that does not read its answers. */
    private void readWhenReady(Pull pull) {
        pull.reply.connection().whenReady(() -> read(pull));
    }

    void read(Pull pull) {
        if (pull.dropped) {
            return;
        }
        try {
            if (pull.wasHeld()) {
                topics.requireReadable(pull.queue.topic(), pull.queue.queueId());
            }
            if (answerReset(pull)) {
                return;
            }
            CompletableFuture<PullResult> reading =
                    reader.pull(pull.query(loop.isCongested() ? CONGESTED_PULL_BYTES : Integer.MAX_VALUE));
            if (reading.isDone() && reading.join().skipped().isEmpty()) {
                settle(pull, reading.join());
            } else {
                Connection connection = pull.reply.connection();
                connection.await(
                        reading.thenCompose(result -> keepPassedOver(pull.group, result)),
                        Weight.LIGHT,
                        result -> connection.whenReady(() -> settle(pull, result)),
                        failure -> fail(pull, failure),
                        PullResult::close);
            }
        } catch (RuntimeException e) {
            fail(pull, e);
        }
    }

    private boolean answerReset(Pull pull) {
        String topic = pull.queue.topic();
        int queueId = pull.queue.queueId();
        OptionalLong target = pull.group == null
                ? OptionalLong.empty()
                : resets.tell(pull.group, topic, queueId, pull.reply.connection());
        if (target.isEmpty() && pull.shared != null) {
            target = pull.shared.missedReset();
        }
        if (target.isPresent()) {
            if (pull.shared != null) {
                pull.shared.onReset();
            }
            held.release(pull);
            pull.reply.send(new PullResponse(
                            target.getAsLong(), reader.minOffset(topic, queueId), reader.maxOffset(topic, queueId))
                    .encodeReset());
        }
        return target.isPresent();
    }

    private CompletableFuture<PullResult> keepPassedOver(@Nullable String group, PullResult result) {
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

    private void settle(Pull pull, PullResult result) {
        try {
            if (pull.shared != null) {
                pull.shared.onRead(result);
            }
            if (pull.dropped) {
                result.close();
            } else if (pull.holdNanos > 0 && result.status() == PullResult.Status.BLOCKED) {
                pull.offset = result.nextOffset();
                result.close();
                held.parkAtMost(pull, WAITING_HOLD_NANOS);
            } else if (keepsWaiting(pull, result.status())) {
                pull.offset = result.nextOffset();
                result.close();
                park(pull);
            } else {
                held.release(pull);
                traffic.delivered(result.messages(), result.bytes());
                PullAnswers.write(pull.reply, codeOf(pull, result), result, loop.scratch());
            }
        } catch (RuntimeException e) {
            fail(pull, e);
        }
    }

    /** A backlog without a match is reported at once, so that the consumer's offset moves on. */
    private static boolean keepsWaiting(Pull pull, PullResult.Status status) {
        return pull.holdNanos > 0
                && (status == PullResult.Status.AT_END || (status == PullResult.Status.NO_MATCH && pull.wasHeld()));
    }

    private void park(Pull pull) {
        if (pull.shared != null && pull.shared.owesCommit()) {
            held.parkAtMost(pull, WAITING_HOLD_NANOS);
        } else {
            held.park(pull);
        }
        String topic = pull.queue.topic();
        if (reader.maxOffset(topic, pull.queue.queueId()) > pull.offset
                || topics.find(topic) == null
                || (pull.group != null && resets.isPending(pull.group, topic, pull.queue.queueId()))) {
            held.onVisible(topic, pull.queue.queueId());
        }
    }

    private static int codeOf(Pull pull, PullResult result) {
        return switch (result.status()) {
            case FOUND -> ResponseCode.SUCCESS;
            case NO_MATCH -> ResponseCode.PULL_NO_MATCH;
            case AT_END, BLOCKED ->
                pull.passedOverMessages(result.nextOffset()) ? ResponseCode.PULL_NO_MATCH : ResponseCode.PULL_AT_END;
            case BELOW_MIN, BEYOND_END -> ResponseCode.PULL_OFFSET_MOVED;
        };
    }

    private void fail(Pull pull, Throwable failure) {
        held.release(pull);
        pull.reply.fail(failure);
    }
}
