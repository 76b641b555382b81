package io.keelmq.tools.internal.benchmark;

import io.keelmq.message.internal.RecordLayout;
import io.keelmq.message.internal.RecordView;
import java.io.IOException;
import java.time.Duration;

/** Sends while a long poll waits on every queue. Latency runs from when a message was due until a poll returns it. */
final class TailLoad implements Load, Pulls.Reader {
    private static final Duration HOLD = Duration.ofSeconds(15);
    private static final int MESSAGES_PER_PULL = 32;

    private final Meter meter = new Meter();
    private final SendLoad sends;
    private final long runId;
    private final Pulls pulls;
    private final long delayNanos;
    private final Errors errors;
    private long received;
    private boolean started;

    TailLoad(Reactor reactor, String topic, long[] ends, SendLoad sends, Shape shape, long runId, Errors errors)
            throws IOException {
        this.sends = sends;
        this.runId = runId;
        this.errors = errors;
        delayNanos = shape.delay().time().toNanos();
        var consumer = new Shape(shape.bodyBytes(), MESSAGES_PER_PULL, 1, ends.length, 0, shape.header());
        pulls = new Pulls(reactor, topic, ends, consumer, HOLD, this, errors);
    }

    @Override
    public void onRecord(RecordView record, long nowNanos) {
        int bodyAt = record.start() + RecordLayout.bodyAt(record.sysFlag());
        boolean ours =
                record.bodyBytes() >= SendFrames.STAMP_BYTES && record.buffer().getLong(bodyAt) == runId;
        if (ours) {
            received++;
            meter.count(1, record.bodyBytes());
            long lateNanos = nowNanos - record.buffer().getLong(bodyAt + Long.BYTES) - delayNanos;
            meter.time(lateNanos);
            if (lateNanos < 0 && delayNanos > 0) {
                errors.add(1, "a timer message came " + Report.millis(-lateNanos / 1e6) + " early");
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
            return 0; // so that the schedule starts once the polls are out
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
    public Meter meter() {
        return meter;
    }
}
