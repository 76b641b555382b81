package io.keelmq.tools.internal.benchmark;

import io.keelmq.message.internal.PropertyBuffer;
import io.keelmq.message.internal.SysFlag;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.request.QueueRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;

/**
 * Generates the {@code transaction} workload: sends half messages, and commits each. A commit has no response, so it
 * counts only when its queue has grown by its message.
 */
final class TransactionLoad implements Load, BenchmarkConnection.Handler {
    /** Sends pause while this many commits have not taken effect. A broker may drop one-way requests that pile up. */
    private static final int MAX_UNREADABLE = 8192;
    /** The queues' ends are looked up after this many commits, or after the interval if that comes first. */
    private static final int COMMITS_PER_CHECK = MAX_UNREADABLE / 4;

    private static final long CHECK_INTERVAL_NANOS = Duration.ofMillis(20).toNanos();
    private static final String HALF_PROPERTIES =
            PropertyBuffer.encode(Map.of("TRAN_MSG", "true", "PGROUP", SendFrames.PRODUCER_GROUP));

    private final Recorder recorder = new Recorder();
    private final SelectorLoop selectorLoop;
    private final String topic;
    private final RequestPattern pattern;
    private final ErrorCounter errors;
    private final SendLoad sends;
    private final BenchmarkConnection connection;
    private final long[] endsBefore;
    private final long[] readableByQueue;
    private long readable;
    private int nextQueueToCheck;
    private int checksInFlight;
    private long checkedNanos = System.nanoTime();
    private long acknowledgedAtCheck;

    TransactionLoad(
            SelectorLoop selectorLoop, String topic, long[] ends, WorkloadPlan plan, long runId, ErrorCounter errors)
            throws IOException {
        this.selectorLoop = selectorLoop;
        this.topic = topic;
        this.errors = errors;
        pattern = plan.pattern();
        endsBefore = ends;
        readableByQueue = new long[ends.length];
        nextQueueToCheck = ends.length;
        var frames = new SendFrames(topic, ends.length, pattern, runId, SysFlag.TRANSACTION_PREPARED, HALF_PROPERTIES);
        sends = new SendLoad(
                selectorLoop,
                frames,
                pattern,
                ends.length,
                plan.maxMessages(),
                errors,
                number -> new CommitWriter(selectorLoop, topic, plan.pattern().header(), number));
        connection = selectorLoop.connect(this);
    }

    @Override
    public long issue(long nowNanos) throws IOException {
        sends.allowRequests(
                readable + errors.count() + MAX_UNREADABLE + (long) pattern.connections() * pattern.inFlight());
        sends.issue(nowNanos);
        boolean isChecking = checksInFlight > 0 || nextQueueToCheck < endsBefore.length;
        if (!isChecking
                && (nowNanos - checkedNanos >= CHECK_INTERVAL_NANOS
                        || sends.acknowledged() - acknowledgedAtCheck >= COMMITS_PER_CHECK)) {
            checkedNanos = nowNanos;
            acknowledgedAtCheck = sends.acknowledged();
            nextQueueToCheck = 0;
            onReady();
        }
        return CHECK_INTERVAL_NANOS;
    }

    /** Asks for the end of each queue that lacks messages. A request's id is its queue id. */
    @Override
    public void onReady() throws IOException {
        while (nextQueueToCheck < endsBefore.length && connection.isWritable()) {
            ByteBuffer out = selectorLoop.out();
            while (nextQueueToCheck < endsBefore.length && out.position() < SelectorLoop.WRITE_BYTES) {
                int queue = nextQueueToCheck++;
                if (readableByQueue[queue] < sends.acknowledged(queue)) {
                    Frame request = new QueueRequest(topic, queue).encode(RequestCode.MAX_OFFSET);
                    var frame = new PreparedRequest(request, 0, pattern.header(), 0);
                    frame.setId(queue);
                    out.put(frame.bytes());
                    checksInFlight++;
                }
            }
            connection.write(out);
        }
    }

    @Override
    public void onResponse(FrameView response, long nowNanos) throws IOException {
        int queue = PreparedRequest.idOf(response);
        if (queue < 0 || queue >= endsBefore.length) {
            throw new IOException("the broker responded to a request that was never sent");
        }
        if (response.code() != ResponseCode.SUCCESS) {
            throw new IOException(response.toFrame().describeError("find the end of queue " + queue));
        }
        checksInFlight--;
        long grown = Math.min(response.int64("offset") - endsBefore[queue], sends.acknowledged(queue))
                - readableByQueue[queue];
        readableByQueue[queue] += grown;
        readable += grown;
        recorder.count(grown, grown * pattern.bodyBytes());
    }

    SendLoad sends() {
        return sends;
    }

    @Override
    public void stop() {
        sends.stop();
    }

    @Override
    public boolean isWaiting() {
        return sends.isWaiting() || readable < sends.acknowledged();
    }

    @Override
    public boolean isDone() {
        return sends.isDone() && !isWaiting();
    }

    @Override
    public double fractionDone() {
        return sends.fractionDone();
    }

    @Override
    public Recorder recorder() {
        return recorder;
    }
}
