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

/** The one thread that opens and closes the store, starts and stops Ratis, and takes and leaves the lead. */
final class NodeSupervisor {
    private static final Logger LOG = LoggerFactory.getLogger(NodeSupervisor.class);
    private static final long STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    interface Action {
        void run() throws IOException;
    }

    /** Something to do again and again. After a failure it rests a little. */
    private static final class Chore {
        private static final long REST_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

        private final long periodNanos;
        private final Action action;
        private long dueNanos = System.nanoTime();
        private volatile String problem = "";

        Chore(Duration period, Action action) {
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
                dueNanos = System.nanoTime() + Math.max(periodNanos, REST_NANOS);
            }
        }
    }

    private final WakeUpSignal attention;
    private final List<Chore> chores = new ArrayList<>();
    private final Queue<Runnable> errands = new ConcurrentLinkedQueue<>();
    private final Thread thread = new Thread(this::run, "keel-group");
    private volatile boolean stopping;

    NodeSupervisor(WakeUpSignal attention) {
        this.attention = attention;
    }

    /** Before the start. Chores run in this order. */
    NodeSupervisor every(Duration period, Action action) {
        chores.add(new Chore(period, action));
        return this;
    }

    void start() {
        thread.setDaemon(true);
        thread.start();
    }

    /** Why the first chore that is failing does so; empty if none is. */
    String problem() {
        return chores.stream()
                .map(chore -> chore.problem)
                .filter(problem -> !problem.isEmpty())
                .findFirst()
                .orElse("");
    }

    CompletableFuture<Void> submit(Action errand) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        errands.add(() -> {
            try {
                errand.run();
                done.complete(null);
            } catch (IOException | RuntimeException e) {
                done.completeExceptionally(e);
            }
        });
        attention.raise();
        return done;
    }

    boolean isStopping() {
        return stopping;
    }

    private void run() {
        while (!stopping) {
            for (Chore chore : chores) {
                if (!stopping) {
                    chore.runIfDue();
                }
            }
            for (Runnable errand; (errand = errands.poll()) != null; ) {
                errand.run();
            }
            attention.await(STEP_NANOS);
        }
    }

    /** It does not interrupt, as that would close the store's files. */
    void stop() {
        stopping = true;
        attention.raise();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
