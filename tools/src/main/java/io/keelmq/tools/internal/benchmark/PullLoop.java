package io.keelmq.tools.internal.benchmark;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.PullResponse;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Keeps benchmark pulls in flight on a topic's queues, and checks that each queue's messages arrive without gaps or
 * duplicates.
 */
final class PullLoop {
    /** Receives the pulled records for a workload. */
    interface Reader {
        int DONE = -1;

        void onRecord(RecordView record, long nowNanos);

        /**
         * Called after a pull's records. Returns the next offset to pull, or {@link #DONE} to stop pulling the queue.
         */
        long onPulled(int queue, long nextOffset, long tookNanos);
    }

    private final SelectorLoop selectorLoop;
    private final String topic;
    private final RequestPattern pattern;
    private final Duration hold;
    private final Reader reader;
    private final ErrorCounter errors;
    private final List<Fetcher> fetchers = new ArrayList<>();
    private final RecordView record = new RecordView();
    private final long[] offsets;
    private final long[] askedNanos;
    private int activeQueues;

    /** Connects, and skips the queues whose start is {@link Reader#DONE}. */
    PullLoop(
            SelectorLoop selectorLoop,
            String topic,
            long[] starts,
            RequestPattern pattern,
            Duration hold,
            Reader reader,
            ErrorCounter errors)
            throws IOException {
        this.selectorLoop = selectorLoop;
        this.topic = topic;
        this.pattern = pattern;
        this.hold = hold;
        this.reader = reader;
        this.errors = errors;
        offsets = starts.clone();
        askedNanos = new long[starts.length];
        for (int number = 0; number < Math.min(pattern.connections(), starts.length); number++) {
            fetchers.add(new Fetcher(number));
        }
        for (int queue = 0; queue < starts.length; queue++) {
            if (starts[queue] != Reader.DONE) {
                fetchers.get(activeQueues++ % fetchers.size()).waiting.add(queue);
            }
        }
    }

    void start() throws IOException {
        for (Fetcher fetcher : fetchers) {
            fetcher.onReady();
        }
    }

    boolean isActive() {
        return activeQueues > 0;
    }

    private byte[] request(int queue, int order) {
        var request = PullRequest.of(
                PullRequest.TOOLS_GROUP,
                topic,
                queue,
                offsets[queue],
                pattern.batch(),
                hold.toMillis(),
                Subscription.ALL);
        var frame = new PreparedRequest(request.encode(), 0, pattern.header(), order);
        frame.setId(queue);
        return frame.bytes();
    }

    /** Returns the next offset to pull. A queue that fails is dropped, so that an error cannot cause a busy loop. */
    private long accept(int queue, FrameView response, long nowNanos) throws IOException {
        switch (response.code()) {
            case ResponseCode.SUCCESS -> readRecords(queue, response, nowNanos);
            case ResponseCode.PULL_AT_END, ResponseCode.PULL_NO_MATCH -> {}
            case ResponseCode.PULL_OFFSET_MOVED -> {
                errors.add(
                        1,
                        "offset " + offsets[queue] + " has left queue " + queue + ": the topic expired or was purged");
                return Reader.DONE;
            }
            default -> {
                errors.addErrorResponse("pull", response);
                return Reader.DONE;
            }
        }
        return reader.onPulled(queue, PullResponse.decode(response).nextOffset(), nowNanos - askedNanos[queue]);
    }

    private void readRecords(int queue, FrameView response, long nowNanos) throws IOException {
        long expected = offsets[queue];
        int end = response.bodyAt() + response.bodyBytes();
        for (int at = response.bodyAt(); at < end; at = record.end()) {
            if (!record.wrap(response.source(), at, end) || record.queueId() != queue) {
                throw new IOException("queue " + queue + " has a malformed record at offset " + expected);
            }
            if (record.queueOffset() != expected) {
                errors.add(1, "queue " + queue + " gave offset " + record.queueOffset() + " instead of " + expected);
            }
            expected = record.queueOffset() + 1;
            reader.onRecord(record, nowNanos);
        }
    }

    /** Pulls a share of the queues over one connection. A pull's request id is its queue id. */
    private final class Fetcher implements BenchmarkConnection.Handler {
        private final int order;
        private final BenchmarkConnection connection;
        private final Deque<Integer> waiting = new ArrayDeque<>();
        private int inFlight;

        Fetcher(int number) throws IOException {
            order = number % pattern.header().orders();
            connection = selectorLoop.connect(this);
        }

        @Override
        public void onResponse(FrameView response, long nowNanos) throws IOException {
            int queue = PreparedRequest.idOf(response);
            if (queue < 0 || queue >= offsets.length) {
                throw new IOException("the broker responded to a pull that was never sent");
            }
            inFlight--;
            offsets[queue] = accept(queue, response, nowNanos);
            if (offsets[queue] == Reader.DONE) {
                activeQueues--;
            } else {
                waiting.add(queue);
            }
        }

        @Override
        public void onReady() throws IOException {
            while (connection.isWritable() && canAsk()) {
                ByteBuffer out = selectorLoop.out();
                long nowNanos = System.nanoTime();
                for (; canAsk() && out.position() < SelectorLoop.WRITE_BYTES; inFlight++) {
                    int queue = waiting.remove();
                    askedNanos[queue] = nowNanos;
                    out.put(request(queue, order));
                }
                connection.write(out);
            }
        }

        private boolean canAsk() {
            return inFlight < pattern.inFlight() && !waiting.isEmpty();
        }
    }
}
