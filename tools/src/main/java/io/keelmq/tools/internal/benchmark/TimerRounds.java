package io.keelmq.tools.internal.benchmark;

import io.keelmq.common.internal.net.Address;
import io.keelmq.tools.internal.StopSignal;
import java.io.IOException;
import java.time.Duration;
import java.util.OptionalDouble;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs the {@code delayed} workload in rounds. A round sends timer messages for one to two seconds, all due at its end,
 * and then waits until they are readable. That times storing and delivering apart, and leaves no backlog uncounted.
 */
final class TimerRounds {
    /** Sends end this long before their messages are due. */
    private static final long MARGIN_MILLIS = 50;

    private final WorkloadPlan plan;
    private final BenchmarkTopic topic;
    private final long runId;
    private final LoadDriver driver;
    private final QueueWatcher watcher;
    private final StopSignal stop;
    private final ErrorCounter errors;
    private long acknowledged;

    TimerRounds(
            WorkloadPlan plan,
            BenchmarkTopic topic,
            long runId,
            LoadDriver driver,
            QueueWatcher watcher,
            StopSignal stop,
            ErrorCounter errors) {
        this.plan = plan;
        this.topic = topic;
        this.runId = runId;
        this.driver = driver;
        this.watcher = watcher;
        this.stop = stop;
        this.errors = errors;
    }

    Measurement measure() throws IOException {
        Measurement warmUp = runFor(
                "delayed, warming up", plan.warmUp(), (long) (plan.maxMessages() * LoadDriver.MAX_WARM_UP_FRACTION));
        return isAborted() ? warmUp : runFor("delayed", plan.duration(), plan.maxMessages());
    }

    /** Returns the number of stored messages, including the warm-up. */
    long acknowledged() {
        return acknowledged;
    }

    private boolean isAborted() {
        return stop.isRaised() || errors.count() > 0;
    }

    private Measurement runFor(String label, Duration time, long maxMessages) throws IOException {
        var recorder = new Recorder();
        double storing = 0;
        double delivering = 0;
        double cpuSeconds = 0;
        int queues = topic.queues().size();
        long startNanos = System.nanoTime();
        while (System.nanoTime() - startNanos < time.toNanos() && acknowledged < maxMessages && !isAborted()) {
            long[] endsBefore = watcher.endOffsets();
            // RocketMQ delivers on whole seconds, so another due time would count its waiting as work.
            long dueMillis = (System.currentTimeMillis() / 1000 + 2) * 1000;
            long dueNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(dueMillis - System.currentTimeMillis());
            var frames = new SendFrames(
                    topic.name(), queues, plan.pattern(), runId + acknowledged, 0, TimerDelay.dueAt(dueMillis));
            try (var selectorLoop =
                    new SelectorLoop(Address.parse(topic.broker().address()))) {
                var sends =
                        new SendLoad(selectorLoop, frames, plan.pattern(), queues, maxMessages - acknowledged, errors);
                Duration sending =
                        Duration.ofNanos(dueNanos - System.nanoTime()).minusMillis(MARGIN_MILLIS);
                Measurement stored = driver.run(label, selectorLoop, sends, Duration.ZERO, sending);
                acknowledged += sends.acknowledged();
                OptionalDouble seconds = awaitDelivery(sends, endsBefore, dueNanos);
                if (seconds.isPresent()) {
                    recorder.add(stored.recorder());
                    storing += stored.seconds();
                    delivering += seconds.getAsDouble();
                    cpuSeconds += stored.seconds() * stored.generatorCpu();
                }
            }
        }
        return new Measurement(
                recorder, storing + delivering, cpuSeconds / Math.max(storing, 1e-9), OptionalDouble.of(delivering));
    }

    /** Returns the seconds from the due time, or from the last acknowledgement if that was later. */
    private OptionalDouble awaitDelivery(SendLoad sends, long[] endsBefore, long dueNanos) {
        while (dueNanos - System.nanoTime() > 0) {
            LockSupport.parkNanos(dueNanos - System.nanoTime());
        }
        double idleSeconds = Math.max(0, dueNanos - sends.lastAcknowledgedNanos()) / 1e9;
        return watcher.awaitReadable(sends, endsBefore).stream()
                .map(seconds -> seconds - idleSeconds)
                .findFirst();
    }
}
