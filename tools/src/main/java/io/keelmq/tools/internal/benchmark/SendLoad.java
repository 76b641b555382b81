package io.keelmq.tools.internal.benchmark;

import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.FrameView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.stream.IntStream;

/**
 * Sends to the queues in turn. Without a rate each connection keeps its window of requests full. With one, requests
 * fall due on a fixed schedule, and the time that one waits for a free window counts as its latency.
 */
final class SendLoad implements Load {
    private final Reactor reactor;
    private final SendFrames frames;
    private final Shape shape;
    private final Errors errors;
    private final Meter meter = new Meter();
    /** With a rate: the connections that have room, in the order of their turns. */
    private final Deque<Producer> idle = new ArrayDeque<>();

    private final long[] acknowledgedByQueue;
    private final long maxRequests;
    private final double gapNanos;
    private long startNanos;
    private long issued;
    private long answered;
    private long acknowledged;
    private long neverSent;
    private int nextQueue;
    private int lastAcknowledgedQueue;
    private long lastAcknowledgedNanos;
    private boolean stopped;

    /** Sends at most {@code maxMessages}, rounded up to whole batches. */
    SendLoad(Reactor reactor, SendFrames frames, Shape shape, int queues, long maxMessages, Errors errors)
            throws IOException {
        this.reactor = reactor;
        this.frames = frames;
        this.shape = shape;
        this.errors = errors;
        acknowledgedByQueue = new long[queues];
        maxRequests = (maxMessages - 1) / shape.batch() + 1;
        gapNanos = shape.rate() == 0 ? 0 : 1e9 * shape.batch() / shape.rate();
        for (int number = 0; number < shape.connections(); number++) {
            idle.add(new Producer(number));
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
        return idle.isEmpty() || !hasMore() ? Long.MAX_VALUE : nextDueNanos() - nowNanos;
    }

    private boolean hasMore() {
        return !stopped && issued < maxRequests;
    }

    private boolean isDue(long nowNanos) {
        return hasMore() && nowNanos - nextDueNanos() >= 0;
    }

    private long nextDueNanos() {
        return startNanos + (long) (issued * gapNanos);
    }

    @Override
    public void stop() {
        if (hasMore() && gapNanos > 0) {
            long overdue = (long) ((System.nanoTime() - nextDueNanos()) / gapNanos);
            neverSent = Math.max(0, Math.min(overdue, maxRequests - issued)) * shape.batch();
        }
        stopped = true;
    }

    @Override
    public boolean isWaiting() {
        return answered < issued;
    }

    @Override
    public boolean isDone() {
        return !hasMore() && !isWaiting();
    }

    @Override
    public double fractionDone() {
        return (double) answered / maxRequests;
    }

    @Override
    public Meter meter() {
        return meter;
    }

    /** Messages, the warm-up included. */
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

    /** Messages that were overdue, and still unsent, when it was stopped. */
    long neverSent() {
        return neverSent;
    }

    /** One connection; each request in flight holds one of its slots, whose number is the request's id. */
    private final class Producer implements Link.Handler {
        private static final int FREE = -1;

        private final int number;
        private final Link link;
        private final long[] dueNanosOfSlot = new long[shape.inFlight()];
        private final int[] queueOfSlot = new int[shape.inFlight()];
        private final int[] freeSlots = IntStream.range(0, shape.inFlight()).toArray();
        private int free = freeSlots.length;
        private boolean queued = true;

        Producer(int number) throws IOException {
            this.number = number;
            Arrays.fill(queueOfSlot, FREE);
            link = reactor.connect(this);
        }

        private boolean hasRoom() {
            return free > 0 && link.isWritable();
        }

        void send(long nowNanos) throws IOException {
            while (hasRoom() && isDue(nowNanos)) {
                ByteBuffer out = reactor.out();
                do {
                    add(out, gapNanos == 0 ? nowNanos : nextDueNanos());
                } while (free > 0 && isDue(nowNanos) && out.position() < Reactor.WRITE_BYTES);
                link.write(out);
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
        public void onAnswer(FrameView answer, long nowNanos) throws IOException {
            int slot = RequestFrame.idOf(answer);
            if (slot < 0 || slot >= queueOfSlot.length || queueOfSlot[slot] == FREE) {
                throw new IOException("the broker answered a send that was not waiting for an answer");
            }
            if (answer.code() == ResponseCode.SUCCESS) {
                meter.count(shape.batch(), (long) shape.batch() * shape.bodyBytes());
                meter.time(nowNanos - dueNanosOfSlot[slot]);
                acknowledged += shape.batch();
                acknowledgedByQueue[queueOfSlot[slot]] += shape.batch();
                lastAcknowledgedQueue = queueOfSlot[slot];
                lastAcknowledgedNanos = nowNanos;
            } else {
                errors.addRefusal("send", answer);
            }
            queueOfSlot[slot] = FREE;
            freeSlots[free++] = slot;
            answered++;
        }

        @Override
        public void onReady() throws IOException {
            if (gapNanos == 0) {
                send(System.nanoTime());
            } else {
                awaitTurn();
            }
        }
    }
}
