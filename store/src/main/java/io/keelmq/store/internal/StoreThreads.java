package io.keelmq.store.internal;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The threads that do the store's {@link StoreTask}s, and when they do them. */
final class StoreThreads {
    private static final Logger LOG = LoggerFactory.getLogger(StoreThreads.class);
    private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long TICK_NANOS = SECOND_NANOS / 4;
    private static final long MINUTE_NANOS = 60 * SECOND_NANOS;

    private static final int FLOOD_BYTES = 32 << 10;
    private static final long FLOOD_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final long MAX_UNWRITTEN_INDEX_BYTES = 8 << 20;

    private record Worker(Thread thread, WakeUpSignal signal) {}

    private final StoreParts parts;
    private final List<Worker> workers = new ArrayList<>();
    private final Map<StoreTask, Long> lastWarningNanos = new ConcurrentHashMap<>();
    private final Every tick;
    private final Every expiry;
    private final Every unmapping;
    private volatile boolean stopping;

    StoreThreads(StoreParts parts) {
        this.parts = parts;
        tick = new Every(parts.time, TICK_NANOS);
        expiry = new Every(parts.time, parts.config.retention().checkInterval().toNanos());
        unmapping = new Every(parts.time, 10 * SECOND_NANOS);
    }

    void start() {
        long flushIntervalNanos = parts.config.flush().interval().toNanos();
        start("flusher", parts.flushSignal, () -> {
            long startNanos = parts.time.monotonicNanos();
            long flushedBefore = parts.log.flushed();
            parts.flushTimes.begin();
            run(StoreTask.FLUSH);
            parts.flushTimes.end(parts.log.flushed() > flushedBefore);
            return Math.max(0, flushIntervalNanos - (parts.time.monotonicNanos() - startNanos));
        });
        start("dispatcher", parts.dispatchSignal, this::dispatch);
        start("ticker", parts.offsetSignal, this::tick);
        start("housekeeper", new WakeUpSignal(), this::housekeeping);
        start("timer", parts.timerSignal, this::fireTimers);
        start("healer", parts.repairSignal, () -> run(StoreTask.REPAIR) ? 0 : SECOND_NANOS);
    }

    /** In a flood it pauses between rounds: being woken for each write costs more than a millisecond is worth there. */
    private long dispatch() {
        long before = parts.dispatcher.dispatched();
        if (run(StoreTask.DISPATCH)) {
            return 0;
        }
        if (parts.dispatcher.dispatched() - before >= FLOOD_BYTES) {
            parts.dispatchSignal.ignoreFor(FLOOD_PAUSE_NANOS, parts.time);
            return 0;
        }
        return SECOND_NANOS;
    }

    /** The short jobs that must not wait behind a checkpoint. */
    private long tick() {
        run(StoreTask.WRITE_OFFSETS);
        if (tick.isDue()) {
            run(StoreTask.WATCH_DISK);
            parts.health.derivedFiles().check();
            parts.health.setIndexBacklogFull(parts.index.unwrittenBytes() > MAX_UNWRITTEN_INDEX_BYTES);
        }
        return TICK_NANOS;
    }

    private long fireTimers() {
        if (run(StoreTask.FIRE_TIMERS)) {
            return 0;
        }
        // With something overdue it has either just become so, or the step has failed.
        long idleMillis = parts.deliveryParts.timer.idleMillis();
        return idleMillis < -100 ? TICK_NANOS : TimeUnit.MILLISECONDS.toNanos(idleMillis);
    }

    private long housekeeping() {
        long startNanos = parts.time.monotonicNanos();
        if (run(
                StoreTask
                        .DELETE_FILE)) { // freeing a gibibyte keeps the kernel busy, so leave the sends time in between
            return Math.min(SECOND_NANOS, 2 * (parts.time.monotonicNanos() - startNanos));
        }
        if (unmapping.isDue()) {
            parts.files.unmapIdle();
        }
        if (expiry.isDue()) {
            run(StoreTask.EXPIRE);
        }
        if (parts.checkpointer.isDue()) {
            run(StoreTask.CHECKPOINT);
        }
        return Math.min(SECOND_NANOS, expiry.periodNanos);
    }

    private boolean run(StoreTask task) {
        try {
            boolean more = task.runOn(parts);
            if (task == StoreTask.CHECKPOINT || task == StoreTask.REPAIR) {
                parts.health.derivedFiles().taskSucceeded(task.name());
            }
            return more;
        } catch (IOException
                | RuntimeException
                | InternalError e) { // the JVM reports an unreadable mapped page as an InternalError
            if (task == StoreTask.DISPATCH || task == StoreTask.FLUSH) {
                parts.health.fail(e); // what is acknowledged from here on would never be served
            }
            // A full disk and stopped writes have reports of their own, and a repair may just be waiting for another
            // node.
            if (e instanceof IOException refused
                    && (task == StoreTask.CHECKPOINT || (task == StoreTask.REPAIR && e instanceof FileSystemException))
                    && !parts.health.isDiskFull()
                    && !parts.health.hasFailed()) {
                parts.health.derivedFiles().taskFailed(task.name(), refused);
            }
            long now = parts.time.monotonicNanos();
            Long last = lastWarningNanos.get(task);
            if (!parts.health.hasFailed() && (last == null || now - last > MINUTE_NANOS)) {
                lastWarningNanos.put(task, now);
                LOG.warn(
                        "{} failed and will be tried again: {}",
                        task,
                        e.toString(),
                        e instanceof IOException ? null : e);
            }
            return false;
        }
    }

    /** {@code step} returns how long to wait before the next, unless the signal comes first. */
    private void start(String name, WakeUpSignal signal, LongSupplier step) {
        Thread thread = new Thread(
                () -> {
                    while (!stopping) {
                        signal.await(step.getAsLong());
                    }
                },
                "keel-" + name);
        thread.setDaemon(true);
        workers.add(new Worker(thread, signal));
        thread.start();
    }

    void stop() throws InterruptedException {
        stopping = true;
        workers.forEach(worker -> worker.signal().raise());
        for (Worker worker : workers) {
            worker.thread().join();
        }
    }

    /** Due at once, and then each period. One thread. */
    private static final class Every {
        private final Time time;
        private final long periodNanos;
        private long nextNanos;

        Every(Time time, long periodNanos) {
            this.time = time;
            this.periodNanos = periodNanos;
            this.nextNanos = time.monotonicNanos();
        }

        boolean isDue() {
            long now = time.monotonicNanos();
            boolean due = now - nextNanos >= 0;
            nextNanos = due ? now + periodNanos : nextNanos;
            return due;
        }
    }
}
