package io.keelmq.store.internal;

import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.indexfile.internal.KeyIndex;
import io.keelmq.store.internal.checkpoint.Checkpointer;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.support.FlushTimes;
import io.keelmq.store.internal.support.StoreHealth;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Starts the store's background threads, and decides when each runs its {@link StoreTask}s. */
final class StoreThreads {
    private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long TICK_NANOS = SECOND_NANOS / 4;

    private static final int FLOOD_BYTES = 32 << 10;
    private static final long FLOOD_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final long MAX_UNWRITTEN_INDEX_BYTES = 8 << 20;

    private record Worker(Thread thread, WakeUpSignal signal) {}

    private final StoreConfig config;
    private final Time time;
    private final TaskRunner tasks;
    private final ThreadSignals signals;
    private final LogFiles files;
    private final LogWriter log;
    private final FlushTimes flushTimes;
    private final Dispatcher dispatcher;
    private final KeyIndex index;
    private final StoreHealth health;
    private final Checkpointer checkpointer;
    private final LongSupplier timerIdleMillis;
    private final List<Worker> workers = new ArrayList<>();
    private final Interval tick;
    private final Interval expiry;
    private final Interval unmapping;
    private volatile boolean stopping;

    StoreThreads(
            StoreConfig config,
            Time time,
            TaskRunner tasks,
            ThreadSignals signals,
            LogFiles files,
            LogWriter log,
            FlushTimes flushTimes,
            Dispatcher dispatcher,
            KeyIndex index,
            StoreHealth health,
            Checkpointer checkpointer,
            LongSupplier timerIdleMillis) {
        this.config = config;
        this.time = time;
        this.tasks = tasks;
        this.signals = signals;
        this.files = files;
        this.log = log;
        this.flushTimes = flushTimes;
        this.dispatcher = dispatcher;
        this.index = index;
        this.health = health;
        this.checkpointer = checkpointer;
        this.timerIdleMillis = timerIdleMillis;
        tick = new Interval(time, TICK_NANOS);
        expiry = new Interval(time, config.retention().checkInterval().toNanos());
        unmapping = new Interval(time, 10 * SECOND_NANOS);
    }

    void start() {
        long flushIntervalNanos = config.flush().interval().toNanos();
        start("flusher", signals.flush(), () -> {
            long startNanos = time.monotonicNanos();
            flushTimes.begin(log.flushed(), log.written());
            tasks.runInBackground(StoreTask.FLUSH);
            flushTimes.end(health.hasFailed() ? Long.MAX_VALUE : log.flushed());
            return Math.max(0, flushIntervalNanos - (time.monotonicNanos() - startNanos));
        });
        start("dispatcher", signals.dispatch(), this::dispatch);
        start("ticker", signals.offsets(), this::tick);
        start("housekeeper", new WakeUpSignal(), this::housekeeping);
        start("timer", signals.timer(), this::fireTimers);
        start("repair", signals.repair(), () -> tasks.runInBackground(StoreTask.REPAIR) ? 0 : SECOND_NANOS);
    }

    /**
     * Pauses between rounds under heavy load, where a wake-up per write costs more than a millisecond of latency is
     * worth.
     */
    private long dispatch() {
        long before = dispatcher.dispatched();
        if (tasks.runInBackground(StoreTask.DISPATCH)) {
            return 0;
        }
        if (dispatcher.dispatched() - before >= FLOOD_BYTES) {
            signals.dispatch().ignoreFor(FLOOD_PAUSE_NANOS, time);
            return 0;
        }
        return SECOND_NANOS;
    }

    /** Runs the short tasks that must not wait for a checkpoint. */
    private long tick() {
        tasks.runInBackground(StoreTask.WRITE_OFFSETS);
        if (tick.isDue()) {
            tasks.runInBackground(StoreTask.WATCH_DISK);
            health.derivedFiles().check();
            health.setIndexBacklogFull(index.unwrittenBytes() > MAX_UNWRITTEN_INDEX_BYTES);
        }
        return TICK_NANOS;
    }

    private long fireTimers() {
        if (tasks.runInBackground(StoreTask.FIRE_TIMERS)) {
            return 0;
        }
        if (health.isFollowing()) {
            return TICK_NANOS; // its expired leases stay due until the leader's records arrive
        }
        // If a timer has been overdue for a while, the step has failed, so back off.
        long idleMillis = timerIdleMillis.getAsLong();
        return idleMillis < -100 ? TICK_NANOS : TimeUnit.MILLISECONDS.toNanos(idleMillis);
    }

    private long housekeeping() {
        long startNanos = time.monotonicNanos();
        if (tasks.runInBackground(StoreTask.DELETE_FILE)) {
            // Deleting a large file keeps the kernel busy, so leave time for sends before the next.
            return Math.min(SECOND_NANOS, 2 * (time.monotonicNanos() - startNanos));
        }
        if (unmapping.isDue()) {
            files.unmapIdle();
        }
        if (expiry.isDue()) {
            tasks.runInBackground(StoreTask.EXPIRE);
        }
        if (checkpointer.isDue()) {
            tasks.runInBackground(StoreTask.CHECKPOINT);
        }
        return Math.min(checkpointer.nanosUntilNextCheck(), expiry.periodNanos);
    }

    /** {@code step} returns the nanoseconds to wait before the next step, unless the signal is raised first. */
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

    /** Is due at once, and then once per period. Not thread-safe. */
    private static final class Interval {
        private final Time time;
        private final long periodNanos;
        private long nextNanos;

        Interval(Time time, long periodNanos) {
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
