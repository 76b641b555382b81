package io.keelmq.tools.internal.benchmark;

import io.keelmq.message.internal.RecordLayout;
import io.keelmq.message.internal.RecordView;
import java.io.IOException;
import java.time.Duration;

/**
 * Generates the {@code tail} and {@code timer} workloads: sends while a long poll waits on every queue. Latency runs
 * from when a message was due until a poll returns it.
 */
final class TailLoad implements Load, PullLoop.Reader {
    private static final Duration HOLD = Duration.ofSeconds(15);
    private static final int MESSAGES_PER_PULL = 32;

    private final Recorder recorder = new Recorder();
    private final SendLoad sends;
    private final long runId;
    private final PullLoop pulls;
    private final long delayNanos;
    private final ErrorCounter errors;
    private long received;
    private boolean started;

    TailLoad(
            SelectorLoop selectorLoop,
            String topic,
            long[] ends,
            SendLoad sends,
            RequestPattern pattern,
            long runId,
            ErrorCounter errors)
            throws IOException {
        this.sends = sends;
        this.runId = runId;
        this.errors = errors;
        delayNanos = pattern.delay().time().toNanos();
        var consumer = new RequestPattern(pattern.bodyBytes(), MESSAGES_PER_PULL, 1, ends.length, 0, pattern.header());
        pulls = new PullLoop(selectorLoop, topic, ends, consumer, HOLD, this, errors);
    }

    @Override
    public void onRecord(RecordView record, long nowNanos) {
        int bodyAt = record.start() + RecordLayout.bodyAt(record.sysFlag());
        boolean ours =
                record.bodyBytes() >= SendFrames.STAMP_BYTES && record.buffer().getLong(bodyAt) == runId;
        if (ours) {
            received++;
            recorder.count(1, record.bodyBytes());
            long lateNanos = nowNanos - record.buffer().getLong(bodyAt + Long.BYTES) - delayNanos;
            recorder.recordLatency(lateNanos);
            if (lateNanos < 0 && delayNanos > 0) {
                errors.add(1, "a timer message came " + WorkloadReport.millis(-lateNanos / 1e6) + " early");
            }
        }
    }

    @Override
    public long onPulled(int queue, long nextOffset, long tookNanos) {
        return nextOffset;
    }

    @Override
    public long issue(long nowNanos) throws IOException {
        if (!started) {
            started = true;
            pulls.start();
            return 0; // starts the schedule only after the polls are sent
        }
        return sends.issue(nowNanos);
    }

    @Override
    public void stop() {
        sends.stop();
    }

    @Override
    public boolean isWaiting() {
        return sends.isWaiting() || received < sends.acknowledged();
    }

    @Override
    public boolean isDone() {
        return !pulls.isActive() || (sends.isDone() && !isWaiting());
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
