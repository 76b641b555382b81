package io.keelmq.replication.internal;

import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a node's periodic tasks on one thread: opening and closing the store, starting and stopping Ratis, and changing
 * roles.
 */
final class NodeSupervisor {
    private static final Logger LOG = LoggerFactory.getLogger(NodeSupervisor.class);
    private static final long STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    interface Action {
        void run() throws IOException;
    }

    /** A periodic task that remembers its last error, and backs off briefly after one. */
    private static final class PeriodicTask {
        private static final long BACK_OFF_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

        private final long periodNanos;
        private final Action action;
        private long dueNanos = System.nanoTime();
        private volatile String problem = "";

        PeriodicTask(Duration period, Action action) {
            periodNanos = period.toNanos();
            this.action = action;
        }

        void runIfDue() {
            if (System.nanoTime() - dueNanos < 0) {
                return;
            }
            try {
                action.run();
                problem = "";
                dueNanos = System.nanoTime() + periodNanos;
            } catch (IOException | RuntimeException e) {
                String cause = e instanceof IOException ? String.valueOf(e.getMessage()) : e.toString();
                if (!cause.equals(problem)) {
                    LOG.warn("This node is not ready: {}", cause, e instanceof IOException ? null : e);
                }
                problem = cause;
                dueNanos = System.nanoTime() + Math.max(periodNanos, BACK_OFF_NANOS);
            }
        }
    }

    private final WakeUpSignal wakeUp;
    private final List<PeriodicTask> tasks = new ArrayList<>();
    private final Queue<Runnable> commands = new ConcurrentLinkedQueue<>();
    private final Thread thread = new Thread(this::run, "keel-raft-supervisor");
    private volatile boolean stopping;

    NodeSupervisor(WakeUpSignal wakeUp) {
        this.wakeUp = wakeUp;
    }

    /** Call it before {@link #start}. Tasks run in the order in which they were added. */
    NodeSupervisor every(Duration period, Action action) {
        tasks.add(new PeriodicTask(period, action));
        return this;
    }

    void start() {
        thread.setDaemon(true);
        thread.start();
    }

    /** The error of the first task that is failing; empty if none is. */
    String problem() {
        return tasks.stream()
                .map(task -> task.problem)
                .filter(problem -> !problem.isEmpty())
                .findFirst()
                .orElse("");
    }

    CompletableFuture<Void> submit(Action command) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        commands.add(() -> {
            try {
                command.run();
                done.complete(null);
            } catch (IOException | RuntimeException e) {
                done.completeExceptionally(e);
            }
        });
        wakeUp.raise();
        return done;
    }

    boolean isStopping() {
        return stopping;
    }

    private void run() {
        while (!stopping) {
            for (PeriodicTask task : tasks) {
                if (!stopping) {
                    task.runIfDue();
                }
            }
            for (Runnable command; (command = commands.poll()) != null; ) {
                command.run();
            }
            wakeUp.await(STEP_NANOS);
        }
    }

    /** Waits for the thread without interrupting it, because an interrupt would close the store's file channels. */
    void stop() {
        stopping = true;
        wakeUp.raise();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
