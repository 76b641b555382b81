package io.keelmq.tools.internal.benchmark;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.request.LeaseRequest;
import io.keelmq.protocol.internal.request.PopRequest;
import io.keelmq.protocol.internal.request.PopSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Generates the {@code pop} workload: pops from each queue, acknowledges every message with a request of its own, and
 * pops again once all are acknowledged. When a queue is drained, a new group starts over on it. A message counts when
 * its acknowledgement has succeeded, and latency runs from the pop until then.
 */
final class PopLoad implements Load {
    /** Brokers refuse a larger pop. */
    static final int MAX_MESSAGES = 32;

    private static final long INVISIBLE_MILLIS = Duration.ofMinutes(10).toMillis();
    private static final long POLL_MILLIS = 1000;

    private final Recorder recorder = new Recorder();
    private final RecordView record = new RecordView();
    private final SelectorLoop selectorLoop;
    private final BenchmarkTopic topic;
    private final RequestPattern pattern;
    private final boolean once;
    private final ErrorCounter errors;
    private final String groupPrefix;
    private final List<String> groups = new ArrayList<>();
    private final List<QueueState> queues = new ArrayList<>();
    private final List<Consumer> consumers = new ArrayList<>();
    private final long stored;
    private long acknowledged;
    private int activeQueues;
    private boolean started;
    private boolean stopped;

    PopLoad(
            SelectorLoop selectorLoop,
            BenchmarkTopic topic,
            long[] starts,
            long[] ends,
            WorkloadPlan plan,
            long runId,
            ErrorCounter errors)
            throws IOException {
        this.selectorLoop = selectorLoop;
        this.topic = topic;
        this.errors = errors;
        pattern = plan.pattern();
        once = plan.once();
        groupPrefix = "keelmq-bench-" + HexFormat.of().toHexDigits((int) runId) + "-";
        stored = LongStream.of(ends).sum() - LongStream.of(starts).sum();
        if (stored <= 0) {
            throw new IOException("topic " + topic.name() + " has no messages to pop");
        }
        for (int number = 0; number < Math.min(pattern.connections(), starts.length); number++) {
            consumers.add(new Consumer(number));
        }
        for (int id = 0; id < starts.length; id++) {
            queues.add(new QueueState(id, starts[id], ends[id]));
            if (starts[id] < ends[id]) {
                consumers.get(activeQueues++ % consumers.size()).toPop.add(queues.get(id));
            }
        }
    }

    /** Returns the consumer groups that the pops have created. */
    List<String> groups() {
        return groups;
    }

    @Override
    public long issue(long nowNanos) throws IOException {
        if (!started) {
            started = true;
            for (Consumer consumer : consumers) {
                consumer.onReady();
            }
        }
        return Long.MAX_VALUE;
    }

    @Override
    public void stop() {
        stopped = true;
    }

    @Override
    public boolean isWaiting() {
        return activeQueues > 0;
    }

    @Override
    public boolean isDone() {
        return activeQueues == 0;
    }

    @Override
    public double fractionDone() {
        return once ? (double) acknowledged / stored : 0;
    }

    @Override
    public Recorder recorder() {
        return recorder;
    }

    /** Tracks one queue's current group and pop. */
    private final class QueueState {
        final int id;
        final long start;
        final long end;
        int round;
        long popNanos;
        /** The receipt handle of the current pop's messages, up to the message's own offset. */
        String handlePrefix = "";
        /** The current pop has leased the offsets from here up to {@link #next}. */
        long first;

        long next;
        long bodyBytesEach;
        int acksInFlight;
        boolean failed;

        QueueState(int id, long start, long end) {
            this.id = id;
            this.start = start;
            this.end = end;
            next = start;
        }

        String group() {
            if (round == groups.size()) {
                groups.add(groupPrefix + round);
            }
            return groups.get(round);
        }

        void readLeased(FrameView response) throws IOException {
            long bodyBytes = 0;
            first = next;
            int bodyEnd = response.bodyAt() + response.bodyBytes();
            for (int at = response.bodyAt(); at < bodyEnd; at = record.end(), next++) {
                if (!record.wrap(response.source(), at, bodyEnd) || record.queueId() != id) {
                    throw new IOException("queue " + id + " has a malformed record at offset " + next);
                }
                if (record.queueOffset() != next) {
                    throw new IOException(
                            "queue " + id + " gave offset " + record.queueOffset() + " instead of " + next);
                }
                bodyBytes += record.bodyBytes();
            }
            acksInFlight = (int) (next - first);
            bodyBytesEach = bodyBytes / Math.max(1, acksInFlight);
            handlePrefix = first + " " + response.int64("popTime") + " " + INVISIBLE_MILLIS + " "
                    + response.int32("reviveQid") + " " + PopSource.TOPIC.marker() + " "
                    + topic.broker().name() + " " + id + " ";
        }
    }

    /** Serves a share of the queues over one connection. A pop's id is twice its queue id, and an ack's is one more. */
    private final class Consumer implements BenchmarkConnection.Handler {
        private final int order;
        private final BenchmarkConnection connection;
        private final Deque<QueueState> toPop = new ArrayDeque<>();
        private final Deque<QueueState> toAcknowledge = new ArrayDeque<>();
        private int popsInFlight;

        Consumer(int number) throws IOException {
            order = number % pattern.header().orders();
            connection = selectorLoop.connect(this);
        }

        @Override
        public void onResponse(FrameView response, long nowNanos) throws IOException {
            int id = PreparedRequest.idOf(response);
            if (id < 0 || id / 2 >= queues.size()) {
                throw new IOException("the broker responded to a request that was never sent");
            }
            QueueState queue = queues.get(id / 2);
            if (id % 2 == 0) {
                onPopped(queue, response);
            } else {
                onAcknowledged(queue, response, nowNanos);
            }
            if (queue.acksInFlight == 0) {
                finishPop(queue);
            }
        }

        private void onPopped(QueueState queue, FrameView response) throws IOException {
            switch (response.code()) {
                case ResponseCode.SUCCESS -> queue.readLeased(response);
                case ResponseCode.POP_TIMEOUT, ResponseCode.PULL_AT_END -> {}
                default -> {
                    errors.addErrorResponse("pop", response);
                    queue.failed = true; // drops the queue, so that an error cannot cause a busy loop
                }
            }
            if (queue.acksInFlight > 0) {
                toAcknowledge.add(queue);
            }
        }

        private void onAcknowledged(QueueState queue, FrameView response, long nowNanos) {
            queue.acksInFlight--;
            if (response.code() == ResponseCode.SUCCESS) {
                acknowledged++;
                recorder.count(1, queue.bodyBytesEach);
                recorder.recordLatency(nowNanos - queue.popNanos);
            } else {
                errors.addErrorResponse("acknowledge", response);
            }
        }

        private void finishPop(QueueState queue) {
            popsInFlight--;
            boolean drained = queue.next >= queue.end;
            if (stopped || queue.failed || (drained && once)) {
                activeQueues--;
                return;
            }
            if (drained) {
                queue.round++;
                queue.next = queue.start;
            }
            toPop.add(queue);
        }

        @Override
        public void onReady() throws IOException {
            while (connection.isWritable() && hasRequests()) {
                ByteBuffer out = selectorLoop.out();
                while (hasRequests() && out.position() < SelectorLoop.WRITE_BYTES) {
                    if (toAcknowledge.isEmpty()) {
                        addPop(out, toPop.remove());
                    } else {
                        addAcks(out, toAcknowledge.remove());
                    }
                }
                connection.write(out);
            }
        }

        private boolean hasRequests() {
            return !toAcknowledge.isEmpty() || (popsInFlight < pattern.inFlight() && !toPop.isEmpty());
        }

        private void addPop(ByteBuffer out, QueueState queue) {
            var all = new Subscription(topic.name(), Subscription.ALL, Subscription.TAG, 0);
            var pop = new PopRequest(
                    queue.group(), all, queue.id, pattern.batch(), INVISIBLE_MILLIS, POLL_MILLIS, true, false, "");
            var frame = new PreparedRequest(pop.encode(System.currentTimeMillis()), 0, pattern.header(), order);
            frame.setId(2 * queue.id);
            out.put(frame.bytes());
            queue.popNanos = System.nanoTime();
            popsInFlight++;
        }

        /** Encodes one ack, and patches it for the following offsets that have as many digits. */
        private void addAcks(ByteBuffer out, QueueState queue) {
            long offset = queue.first;
            while (offset < queue.next) {
                var ack = new LeaseRequest(queue.group(), topic.name(), queue.id, offset, queue.handlePrefix + offset);
                var frame = new PreparedRequest(ack.encodeAck(), 0, pattern.header(), order);
                frame.setId(2 * queue.id + 1);
                int offsetAt = frame.valueAt("offset");
                int handleOffsetAt = frame.indexAfter("extraInfo", queue.handlePrefix);
                int digits = PreparedRequest.digitsOf(offset);
                for (; offset < queue.next && PreparedRequest.digitsOf(offset) == digits; offset++) {
                    frame.setDigits(offsetAt, digits, offset);
                    frame.setDigits(handleOffsetAt, digits, offset);
                    out.put(frame.bytes());
                }
            }
        }
    }
}
