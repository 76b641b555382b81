package io.keelmq.store.internal.simulation;

import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.config.RetentionPolicy;
import java.io.IOException;
import java.util.List;

/**
 * Runs the store's background tasks in a simulation, and updates the model with what they make durable or may delete.
 */
final class BackgroundTasks {
    private final BrokerProcess run;
    private final StoreModel model;

    BackgroundTasks(BrokerProcess run) {
        this.run = run;
        this.model = run.model;
    }

    boolean step(StoreTask task) {
        return run.attempt(() -> run.store.step(task));
    }

    void finish(StoreTask task) {
        run.attempt(() -> {
            for (int rounds = 0; run.store.step(task); rounds++) {
                Violation.unless(rounds < 1000, "%s does not come to an end", task);
            }
        });
    }

    void flush() {
        long before = model.now();
        if (step(StoreTask.FLUSH)) {
            model.flushed(before);
        }
    }

    /** Timers may fail while the disk counts as full. */
    void fireTimers() {
        try {
            run.store.step(StoreTask.FIRE_TIMERS);
            run.faults.requireAlive();
        } catch (IOException e) {
            run.faults.requireAlive();
            if (!run.mayBeFull) {
                run.faults.requireDiskFault(e);
            }
        }
    }

    void watchDisk() {
        boolean plenty = !run.machine.space.isScarce();
        if (step(StoreTask.WATCH_DISK) && plenty && !run.faults.flushFailed()) {
            run.mayBeFull = false;
        }
    }

    void expire() {
        allowExpiry();
        try {
            step(StoreTask.EXPIRE);
        } finally {
            allowExpiry(); // others may have written or changed a topic meanwhile
        }
    }

    private void allowExpiry() {
        RetentionPolicy policy = run.config.retention();
        long nowMillis = run.machine.epochMillis();
        long fileBytes = run.config.sizes().logFileBytes();
        List<String> files = ((DirectoryNode) run.machine.find(run.config.logDirectory())).names();
        long logEnd = 0;
        for (int i = files.size() - 1; i >= 0 && logEnd == 0; i--) {
            FileNode file =
                    (FileNode) run.machine.find(run.config.logDirectory().resolve(files.get(i)));
            logEnd = file.dataEnd() == 0 ? 0 : Long.parseLong(files.get(i)) + fileBytes;
        }
        for (MessageModel message : model.messages) {
            long ageMillis = nowMillis - message.storeTimeMillis;
            message.mayExpire |= ageMillis >= policy.maxAge().toMillis()
                    || ageMillis > message.queue.topic.retentionMillis
                    || logEnd - message.position / fileBytes * fileBytes > policy.maxLogBytes();
        }
    }
}
