package io.keelmq.broker.internal.send;

import io.keelmq.broker.internal.network.Connection;
import io.keelmq.broker.internal.network.Loop;
import io.keelmq.broker.internal.network.Reply;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameLayout;
import io.keelmq.protocol.internal.frame.FrameView;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Holds encoded answers back until their batch is on disk. One timer serves all batches of the event loop. */
@SuppressWarnings("FutureReturnValueIgnored") // both the timer and the callback only lead back here
final class AwaitedForces {
    /** What a one-way send counts for, so that a flood of them is held back too. */
    private static final int MIN_BYTES_PER_SEND = 256;

    private final Loop loop;
    private final Duration timeout;
    /** Unanswered, oldest first. */
    private final Set<Force> waiting = new LinkedHashSet<>();

    private boolean timerIsSet;

    AwaitedForces(Loop loop, Duration timeout) {
        this.loop = loop;
        this.timeout = timeout;
    }

    /** The caller adds the answers before it returns to the event loop. */
    Force await(CompletableFuture<Void> durable) {
        Force force = new Force(loop.nowNanos() + timeout.toNanos());
        waiting.add(force);
        setTimer();
        durable.whenComplete((done, failure) -> loop.execute(() -> finish(force, failure)));
        return force;
    }

    private void finish(Force force, @Nullable Throwable failure) {
        if (waiting.remove(force)) {
            if (failure == null) {
                force.held.forEach(held -> held.connection.write(held.answers, held.answers.length));
            } else {
                Frame error = Reply.answerTo(failure);
                force.answerInstead(success -> error);
            }
        }
        // Not at the timeout: a disk that hangs must stop the producers.
        force.held.forEach(held -> held.connection.removeOutstanding(held.weight));
    }

    private void setTimer() {
        if (!timerIsSet && !waiting.isEmpty()) {
            timerIsSet = true;
            loop.schedule(this::answerLateOnes, oldest().deadlineNanos - loop.nowNanos());
        }
    }

    private Force oldest() {
        return waiting.iterator().next();
    }

    private void answerLateOnes() {
        timerIsSet = false;
        while (!waiting.isEmpty() && loop.nowNanos() - oldest().deadlineNanos >= 0) {
            Force force = oldest();
            waiting.remove(force);
            force.answerInstead(success -> {
                Frame late = Frame.response(ResponseCode.FLUSH_TIMEOUT)
                        .remark("stored, but not yet on disk after the syncFlushTimeout of " + timeout.toMillis()
                                + " ms");
                success.fields().forEach(late::field);
                return late;
            });
        }
        setTimer();
    }

    /** One batch that is not on disk yet. */
    static final class Force {
        private final long deadlineNanos;
        private final List<Held> held = new ArrayList<>(2);

        private Force(long deadlineNanos) {
            this.deadlineNanos = deadlineNanos;
        }

        void hold(Connection connection, byte[] answers, int sends) {
            int weight = Math.max(answers.length, sends * MIN_BYTES_PER_SEND);
            connection.addOutstanding(weight);
            held.add(new Held(connection, answers, weight));
        }

        /** Reads the answers back, which costs nothing in the usual case. Refusals stand. */
        private void answerInstead(UnaryOperator<Frame> insteadOfSuccess) {
            FrameView view = new FrameView();
            for (Held one : held) {
                ByteBuffer answers = ByteBuffer.wrap(one.answers);
                for (int at = 0; at < answers.limit(); ) {
                    int frameBytes = FrameLayout.frameBytes(answers, at);
                    Frame answer = view.wrap(answers, at, frameBytes).toFrame();
                    new Reply(one.connection, answer.opaque(), false)
                            .send(answer.code() == ResponseCode.SUCCESS ? insteadOfSuccess.apply(answer) : answer);
                    at += frameBytes;
                }
            }
        }
    }

    private static final class Held {
        private final Connection connection;
        private final byte[] answers;
        private final int weight;

        Held(Connection connection, byte[] answers, int weight) {
            this.connection = connection;
            this.answers = answers;
            this.weight = weight;
        }
    }
}
