package io.keelmq.tools.internal.benchmark;

import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.FrameView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Generates send traffic to a topic's queues, round-robin. Without a rate, each connection keeps its window of requests
 * full. With a rate, requests are due on a fixed schedule, and waiting for a free window counts as latency.
 */
final class SendLoad implements Load {
    /** Sends a further request for each acknowledged send of one connection. */
    interface FollowUp {
        FollowUp NONE = new FollowUp() {};

        default void onAcknowledged(FrameView response) throws IOException {}

        default void writeTo(BenchmarkConnection connection) throws IOException {}
    }

    private final SelectorLoop selectorLoop;
    private final SendFrames frames;
    private final RequestPattern pattern;
    private final ErrorCounter errors;
    private final Recorder recorder = new Recorder();
    /** With a rate, the connections that have a free slot, in round-robin order. */
    private final Deque<Producer> idle = new ArrayDeque<>();

    private final long[] acknowledgedByQueue;
    private final long maxRequests;
    private final double gapNanos;
    private long startNanos;
    private long issued;
    private long allowedRequests = Long.MAX_VALUE;
    private long completed;
    private long acknowledged;
    private long neverSent;
    private int nextQueue;
    private int lastAcknowledgedQueue;
    private long lastAcknowledgedNanos;
    private boolean stopped;

    /** Sends at most {@code maxMessages}, rounded up to whole batches. */
    SendLoad(
            SelectorLoop selectorLoop,
            SendFrames frames,
            RequestPattern pattern,
            int queues,
            long maxMessages,
            ErrorCounter errors)
            throws IOException {
        this(selectorLoop, frames, pattern, queues, maxMessages, errors, connection -> FollowUp.NONE);
    }

    SendLoad(
            SelectorLoop selectorLoop,
            SendFrames frames,
            RequestPattern pattern,
            int queues,
            long maxMessages,
            ErrorCounter errors,
            IntFunction<FollowUp> followUpOfConnection)
            throws IOException {
        this.selectorLoop = selectorLoop;
        this.frames = frames;
        this.pattern = pattern;
        this.errors = errors;
        acknowledgedByQueue = new long[queues];
        maxRequests = (maxMessages - 1) / pattern.batch() + 1;
        gapNanos = pattern.rate() == 0 ? 0 : 1e9 * pattern.batch() / pattern.rate();
        for (int number = 0; number < pattern.connections(); number++) {
            idle.add(new Producer(number, followUpOfConnection.apply(number)));
        }
    }

    @Override
    public long issue(long nowNanos) throws IOException {
        if (issued == 0) {
            startNanos = nowNanos;
        }
        while (!idle.isEmpty() && isDue(nowNanos)) {
            Producer producer = idle.remove();
            producer.queued = false;
            producer.send(nowNanos);
        }
        return idle.isEmpty() || !hasMore() || issued >= allowedRequests ? Long.MAX_VALUE : nextDueNanos() - nowNanos;
    }

    /** Pauses the load once it has sent this many requests in all, until the number is raised. */
    void allowRequests(long total) {
        allowedRequests = total;
    }

    private boolean hasMore() {
        return !stopped && issued < maxRequests;
    }

    private boolean isDue(long nowNanos) {
        return hasMore() && issued < allowedRequests && nowNanos - nextDueNanos() >= 0;
    }

    private long nextDueNanos() {
        return startNanos + (long) (issued * gapNanos);
    }

    @Override
    public void stop() {
        if (hasMore() && gapNanos > 0) {
            long overdue = (long) ((System.nanoTime() - nextDueNanos()) / gapNanos);
            neverSent = Math.max(0, Math.min(overdue, maxRequests - issued)) * pattern.batch();
        }
        stopped = true;
    }

    @Override
    public boolean isWaiting() {
        return completed < issued;
    }

    @Override
    public boolean isDone() {
        return !hasMore() && !isWaiting();
    }

    @Override
    public double fractionDone() {
        return (double) completed / maxRequests;
    }

    @Override
    public Recorder recorder() {
        return recorder;
    }

    /** Returns the number of acknowledged messages, including the warm-up. */
    long acknowledged() {
        return acknowledged;
    }

    long acknowledged(int queue) {
        return acknowledgedByQueue[queue];
    }

    int lastAcknowledgedQueue() {
        return lastAcknowledgedQueue;
    }

    long lastAcknowledgedNanos() {
        return lastAcknowledgedNanos;
    }

    /** Returns how many messages were overdue but still unsent when the load was stopped. */
    long neverSent() {
        return neverSent;
    }

    /** Sends over one connection. Each request in flight holds a slot, whose number is the request id. */
    private final class Producer implements BenchmarkConnection.Handler {
        private static final int FREE = -1;

        private final int number;
        private final FollowUp followUp;
        private final BenchmarkConnection connection;
        private final long[] dueNanosOfSlot = new long[pattern.inFlight()];
        private final int[] queueOfSlot = new int[pattern.inFlight()];
        private final int[] freeSlots = IntStream.range(0, pattern.inFlight()).toArray();
        private int free = freeSlots.length;
        private boolean queued = true;

        Producer(int number, FollowUp followUp) throws IOException {
            this.followUp = followUp;
            this.number = number;
            Arrays.fill(queueOfSlot, FREE);
            connection = selectorLoop.connect(this);
        }

        private boolean hasRoom() {
            return free > 0 && connection.isWritable();
        }

        void send(long nowNanos) throws IOException {
            while (hasRoom() && isDue(nowNanos)) {
                ByteBuffer out = selectorLoop.out();
                do {
                    add(out, gapNanos == 0 ? nowNanos : nextDueNanos());
                } while (free > 0 && isDue(nowNanos) && out.position() < SelectorLoop.WRITE_BYTES);
                connection.write(out);
            }
            awaitTurn();
        }

        private void add(ByteBuffer out, long dueNanos) {
            int slot = freeSlots[--free];
            dueNanosOfSlot[slot] = dueNanos;
            queueOfSlot[slot] = nextQueue;
            frames.write(out, number, slot, nextQueue, dueNanos);
            nextQueue = nextQueue + 1 == acknowledgedByQueue.length ? 0 : nextQueue + 1;
            issued++;
        }

        private void awaitTurn() {
            if (hasRoom() && !queued) {
                queued = true;
                idle.add(this);
            }
        }

        @Override
        public void onResponse(FrameView response, long nowNanos) throws IOException {
            int slot = PreparedRequest.idOf(response);
            if (slot < 0 || slot >= queueOfSlot.length || queueOfSlot[slot] == FREE) {
                throw new IOException("the broker responded to a send that was not in flight");
            }
            if (response.code() == ResponseCode.SUCCESS) {
                recorder.count(pattern.batch(), (long) pattern.batch() * pattern.bodyBytes());
                recorder.recordLatency(nowNanos - dueNanosOfSlot[slot]);
                acknowledged += pattern.batch();
                acknowledgedByQueue[queueOfSlot[slot]] += pattern.batch();
                lastAcknowledgedQueue = queueOfSlot[slot];
                lastAcknowledgedNanos = nowNanos;
                followUp.onAcknowledged(response);
            } else {
                errors.addErrorResponse("send", response);
            }
            queueOfSlot[slot] = FREE;
            freeSlots[free++] = slot;
            completed++;
        }

        @Override
        public void onReady() throws IOException {
            followUp.writeTo(connection);
            if (gapNanos == 0) {
                send(System.nanoTime());
            } else {
                awaitTurn();
            }
        }
    }
}
