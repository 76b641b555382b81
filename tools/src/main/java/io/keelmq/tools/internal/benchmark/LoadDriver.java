package io.keelmq.tools.internal.benchmark;

import io.keelmq.tools.internal.ProgressLine;
import io.keelmq.tools.internal.StopSignal;
import io.keelmq.tools.internal.Units;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.function.Supplier;

/** Runs a benchmark load through its warm-up and measurement, until every request has its response. */
final class LoadDriver {
    /** How long a broker may make no progress before the run fails. */
    static final Duration STALL_TIMEOUT = Duration.ofSeconds(60);

    static final Duration NO_TIME_LIMIT = Duration.ofNanos(Long.MAX_VALUE);

    private static final long MAX_WAIT_NANOS = Duration.ofMillis(50).toNanos();
    static final double MAX_WARM_UP_FRACTION = 1.0 / 3;

    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private final ProgressLine progress;
    private final StopSignal stop;
    private final ErrorCounter errors;

    LoadDriver(ProgressLine progress, StopSignal stop, ErrorCounter errors) {
        this.progress = progress;
        this.stop = stop;
        this.errors = errors;
    }

    /** A lost connection or a stalled broker ends the run early, with an error. */
    Measurement run(String name, SelectorLoop selectorLoop, Load load, Duration warmUp, Duration duration) {
        long startCpuNanos = threads.getCurrentThreadCpuTime();
        long startNanos = System.nanoTime();
        try {
            if (!warmUp.isZero()) {
                drive(name + ", warming up", selectorLoop, load, warmUp, true);
                if (!load.isDone() && !stop.isRaised()) {
                    load.recorder().reset();
                    startCpuNanos = threads.getCurrentThreadCpuTime();
                    startNanos = System.nanoTime();
                }
            }
            drive(name, selectorLoop, load, duration, false);
        } catch (IOException e) {
            errors.add(1, String.valueOf(e.getMessage()));
        }
        double nanos = (double) Math.max(1, System.nanoTime() - startNanos);
        return new Measurement(
                load.recorder(), nanos / 1e9, Math.min(1, (threads.getCurrentThreadCpuTime() - startCpuNanos) / nanos));
    }

    private void drive(String label, SelectorLoop selectorLoop, Load load, Duration time, boolean warmingUp)
            throws IOException {
        long startNanos = System.nanoTime();
        long limitNanos = time.toNanos();
        long lastProgressNanos = startNanos;
        long outcomes = 0;
        Supplier<String> status = () -> status(label, load.recorder(), System.nanoTime() - startNanos);
        while (!load.isDone()) {
            long nowNanos = System.nanoTime();
            long leftNanos = limitNanos - (nowNanos - startNanos);
            boolean over = leftNanos <= 0 || stop.isRaised();
            if (warmingUp && (over || load.fractionDone() >= MAX_WARM_UP_FRACTION)) {
                return;
            }
            if (over) {
                load.stop();
                if (load.isDone()) {
                    return;
                }
            }
            long waitNanos = Math.min(load.issue(nowNanos), MAX_WAIT_NANOS);
            selectorLoop.poll(waitNanos);
            long outcomesNow = load.recorder().messages() + errors.count();
            if (outcomesNow != outcomes || !load.isWaiting()) {
                outcomes = outcomesNow;
                lastProgressNanos = nowNanos;
            } else if (nowNanos - lastProgressNanos > STALL_TIMEOUT.toNanos()) {
                throw new IOException("no message has got through for " + STALL_TIMEOUT.toSeconds() + " s");
            }
            progress.update(Math.max(load.fractionDone(), 1 - (double) leftNanos / limitNanos), status);
        }
    }

    private String status(String label, Recorder recorder, long nanos) {
        return label + ": " + Units.count(Math.round(recorder.messages() * 1e9 / nanos)) + "/s, p99 "
                + WorkloadReport.millis(recorder.latencyMillisAt(99))
                + (errors.count() == 0 ? "" : ", " + Units.count(errors.count(), "error"));
    }
}
