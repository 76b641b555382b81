package io.keelmq.client.internal.push;

import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.connection.Threads;
import io.keelmq.client.internal.consume.PrefetchBuffers;
import io.keelmq.client.internal.consume.QueueBuffer.Batch;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a push consumer's handler on a pool of threads, and interrupts calls that exceed the handler timeout. */
public final class HandlerThreads {
    private static final Logger LOG = LoggerFactory.getLogger(HandlerThreads.class);
    private static final long MAX_WATCH_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long LAST_WAIT_MILLIS = 1000;

    private final PrefetchBuffers buffers;
    private final RetryHandler retries;
    private final NetworkThread timer;
    private final HandlerSettings handlerSettings;
    private final String group;
    private final Set<Worker> workers = ConcurrentHashMap.newKeySet();
    private final ThreadLocal<Boolean> isWorker = ThreadLocal.withInitial(() -> false);

    public HandlerThreads(
            PrefetchBuffers buffers,
            RetryHandler retries,
            NetworkThread timer,
            HandlerSettings handlerSettings,
            String group) {
        this.buffers = buffers;
        this.retries = retries;
        this.timer = timer;
        this.handlerSettings = handlerSettings;
        this.group = group;
    }

    public void start() {
        for (int i = 0; i < handlerSettings.concurrency(); i++) {
            addWorker();
        }
        checkTimeouts();
    }

    private void addWorker() {
        Worker worker = new Worker();
        workers.add(worker);
        worker.thread.start();
    }

    private void checkTimeouts() {
        workers.forEach(Worker::checkTime);
        timer.schedule(this::checkTimeouts, Math.min(handlerSettings.timeout().toNanos() / 4, MAX_WATCH_NANOS));
    }

    public boolean isCurrentThread() {
        return isWorker.get();
    }

    /**
     * Stops the threads after the buffers are closed and drained. A handler that ignores its interrupt is abandoned.
     */
    public void stop() {
        workers.forEach(worker -> worker.thread.interrupt());
        long endNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(LAST_WAIT_MILLIS);
        try {
            for (Worker worker : workers) {
                TimeUnit.NANOSECONDS.timedJoin(worker.thread, endNanos - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private final class Worker {
        final Thread thread = Threads.newThread("handler-" + group, true, this::run);

        // Guarded by this, so that an interrupt never reaches the next message's handler.
        private @Nullable Batch batch;
        private long startNanos;
        private boolean late;
        private boolean replaced;

        private void run() {
            isWorker.set(true);
            while (true) {
                Batch next;
                try {
                    next = buffers.take(handlerSettings.batchMessages(), Long.MAX_VALUE);
                } catch (InterruptedException stray) {
                    continue;
                }
                if (next == null) {
                    return;
                }
                if (!handle(next)) {
                    workers.remove(this);
                    return;
                }
            }
        }

        /** Returns false if the call timed out and another thread has replaced this one. */
        private boolean handle(Batch next) {
            synchronized (this) {
                batch = next;
                startNanos = System.nanoTime();
                late = false;
            }
            boolean succeeded = false;
            try {
                handlerSettings.handler().handle(next.messages());
                succeeded = true;
            } catch (Throwable e) { // an Error must not kill the thread and leave the offset stuck
                LOG.warn(
                        "The handler of group {} failed on {}",
                        group,
                        next.messages().get(0),
                        e);
            }
            synchronized (this) {
                batch = null;
                var unused = Thread.interrupted();
                if (late && !handlerSettings.ordered()) {
                    return !replaced;
                }
            }
            if (succeeded) {
                buffers.finish(next);
            } else {
                retries.failed(next);
            }
            return true;
        }

        synchronized void checkTime() {
            if (batch == null
                    || late
                    || System.nanoTime() - startNanos
                            < handlerSettings.timeout().toNanos()) {
                return;
            }
            late = true;
            Exception where = new Exception("stack trace of the handler");
            where.setStackTrace(thread.getStackTrace());
            LOG.warn(
                    "Interrupting the handler of group {}, which has been processing {} for over {} ms",
                    group,
                    batch.messages().get(0),
                    handlerSettings.timeout().toMillis(),
                    where);
            thread.interrupt();
            if (!handlerSettings.ordered()) {
                retries.failed(batch);
                replaced = workers.size()
                        < 2 * handlerSettings.concurrency(); // bounds the threads that hung handlers can leak
                if (replaced) {
                    addWorker();
                }
            }
        }
    }
}
