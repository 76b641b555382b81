package io.keelmq.tools.internal.benchmark;

import io.keelmq.message.internal.RecordView;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * Generates the {@code pull} workload: catch-up reads of the messages that a topic held at the start, once or
 * repeatedly. Latency is measured per pull.
 */
final class ReplayLoad implements Load, PullLoop.Reader {
    private final Recorder recorder = new Recorder();
    private final long[] starts;
    private final long[] ends;
    private final long stored;
    private final boolean once;
    private final PullLoop pulls;
    private long read;
    private boolean started;
    private boolean stopped;

    ReplayLoad(
            SelectorLoop selectorLoop,
            String topic,
            long[] starts,
            long[] ends,
            RequestPattern pattern,
            boolean once,
            ErrorCounter errors)
            throws IOException {
        this.starts = starts;
        this.ends = ends;
        this.once = once;
        stored = LongStream.of(ends).sum() - LongStream.of(starts).sum();
        if (stored <= 0) {
            throw new IOException("topic " + topic + " has no messages to pull");
        }
        long[] firstOffsets = new long[starts.length];
        Arrays.setAll(firstOffsets, queue -> starts[queue] < ends[queue] ? starts[queue] : DONE);
        pulls = new PullLoop(selectorLoop, topic, firstOffsets, pattern, Duration.ZERO, this, errors);
    }

    @Override
    public void onRecord(RecordView record, long nowNanos) {
        if (record.queueOffset() < ends[record.queueId()]) {
            read++;
            recorder.count(1, record.bodyBytes());
        }
    }

    @Override
    public long onPulled(int queue, long nextOffset, long tookNanos) {
        recorder.recordLatency(tookNanos);
        if (stopped) {
            return DONE;
        }
        if (nextOffset < ends[queue]) {
            return nextOffset;
        }
        return once ? DONE : starts[queue];
    }

    @Override
    public long issue(long nowNanos) throws IOException {
        if (!started) {
            started = true;
            pulls.start();
        }
        return Long.MAX_VALUE;
    }

    @Override
    public void stop() {
        stopped = true;
    }

    @Override
    public boolean isWaiting() {
        return pulls.isActive();
    }

    @Override
    public boolean isDone() {
        return !pulls.isActive();
    }

    @Override
    public double fractionDone() {
        return once ? (double) read / stored : 0;
    }

    @Override
    public Recorder recorder() {
        return recorder;
    }
}
