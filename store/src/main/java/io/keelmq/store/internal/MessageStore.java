package io.keelmq.store.internal;

import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.ForceFailedException;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.store.internal.append.Appender;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.delivery.Delivery;
import io.keelmq.store.internal.dispatch.LogMark;
import io.keelmq.store.internal.dispatch.QueueListener;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.metadata.Metadata;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.recovery.Recovery;
import io.keelmq.store.internal.recovery.StartingPoint;
import io.keelmq.store.internal.recovery.StoreLock;
import io.keelmq.store.internal.state.Waiting;
import io.keelmq.store.internal.support.Progress;
import io.keelmq.store.internal.support.StoreCounters;
import io.keelmq.store.internal.support.StorePaths;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A store that is locked, recovered and ready. The messages of its exceptions are fit for an operator. */
public final class MessageStore implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(MessageStore.class);

    private final StoreParts parts;
    private final Closeable lock;
    private final Workers workers;
    private final StoreThreads threads;
    private boolean closed;

    private MessageStore(StoreParts parts, Closeable lock, Workers workers) {
        this.parts = parts;
        this.lock = lock;
        this.workers = workers;
        this.threads = new StoreThreads(parts);
    }

    public static MessageStore open(StoreConfig config) throws IOException {
        return open(config, SystemDisk.INSTANCE, Progress.logged(Time.SYSTEM));
    }

    public static MessageStore open(StoreConfig config, Disk disk, Progress progress) throws IOException {
        MessageStore store = open(config, disk, Time.SYSTEM, Workers.threads(), progress);
        store.threads.start();
        return store;
    }

    /** Starts no thread: reads run on the caller's, and background work happens only in {@link #step}. */
    public static MessageStore openStepped(StoreConfig config, Disk disk, Time time, Progress progress)
            throws IOException {
        return open(config, disk, time, Workers.CALLER, progress);
    }

    /** As {@link #openStepped}, for a caller that holds the store's lock and keeps it. */
    public static MessageStore openLocked(StoreConfig config, Disk disk, Time time, Progress progress)
            throws IOException {
        return open(config, disk, time, Workers.CALLER, progress, () -> {});
    }

    /** Throws what {@link #open} would if the store is in use. Changes nothing. */
    public static void checkNotInUse(StoreConfig config) throws IOException {
        StorePaths paths = new StorePaths(config.root());
        if (SystemDisk.INSTANCE.exists(paths.lock())) {
            StoreLock.acquire(SystemDisk.INSTANCE, paths).close();
        }
    }

    private static MessageStore open(StoreConfig config, Disk disk, Time time, Workers workers, Progress progress)
            throws IOException {
        return open(config, disk, time, workers, progress, StoreLock.acquire(disk, new StorePaths(config.root())));
    }

    private static MessageStore open(
            StoreConfig config, Disk disk, Time time, Workers workers, Progress progress, Closeable lock)
            throws IOException {
        StorePaths paths = new StorePaths(config.root());
        Closeable onFailure = lock;
        try {
            LogFiles files =
                    LogFiles.open(disk, config.logDirectory(), config.sizes().logFileBytes());
            onFailure = () -> {
                try (lock) {
                    files.close();
                }
            };
            StartingPoint start = StartingPoint.find(disk, paths, files, config.sizes());
            MessageStore store = new MessageStore(
                    new StoreParts(config, disk, time, files, start.checkpoint(), workers, progress), lock, workers);
            onFailure = store::release;
            store.recover(start, progress);
            onFailure = () -> {};
            return store;
        } finally {
            onFailure.close();
        }
    }

    private void recover(StartingPoint start, Progress progress) throws IOException {
        try {
            new Recovery(parts, progress).run(start);
        } catch (ForceFailedException e) {
            parts.health.fail(e);
            throw e;
        } catch (FileSystemException e) {
            throw new IOException("cannot open the store " + parts.paths.root() + ": " + e, e);
        }
    }

    public Appender appender() {
        return parts.appender;
    }

    public MessageReader reader() {
        return parts.reader;
    }

    public Metadata metadata() {
        return parts.metadata;
    }

    public ConsumerOffsets offsets() {
        return parts.offsets;
    }

    public Delivery delivery() {
        return parts.delivery;
    }

    public StoreCounters counters() {
        return parts.counters;
    }

    public StoreMonitor monitor() {
        return new StoreMonitor(parts);
    }

    /** There is one listener. */
    public void onVisible(QueueListener listener) {
        parts.visibility.listen(listener);
    }

    /** For a store without threads: does a task once, and returns whether more of it is waiting. */
    public boolean step(Task task) throws IOException {
        return task.runOn(parts);
    }

    /** A clean stop, which leaves a store that RocketMQ can open. If it throws, the next start recovers as from a crash. */
    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        try {
            parts.health.beginClosing();
            parts.healer.cancel();
            stopThreads();
            finishRun();
        } catch (ForceFailedException e) {
            parts.health.fail(e);
            throw e;
        } finally {
            release();
        }
    }

    private void stopThreads() throws IOException {
        try {
            threads.stop();
            if (!workers.stop()) {
                LOG.warn("A read is still waiting for the disk; stopping without it");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while stopping the store");
        }
    }

    private void finishRun() throws IOException {
        parts.flusher.flush(); // first, so that those who wait are answered whatever fails below
        parts.diskGuard.releaseHeadroomIfFull();
        parts.offsets.write();
        parts.stateWriter.commitSnapshot(List::of); // a second copy, should the first records of the state rot
        parts.appender.stopRun();
        parts.flusher.flush();
        parts.dispatcher.catchUp();
        LogMark end = parts.checkpointer.saveAtStop();
        if (parts.healer.hasWork()) {
            LOG.warn(
                    "Stopped while rebuilding queues or index; the next start goes on with that. Until it is done, RocketMQ must not open this store.");
        } else {
            parts.runMarks.markStopped(end);
            long waiting = IntStream.range(0, Waiting.KINDS)
                    .mapToLong(parts.tickets::count)
                    .sum();
            if (waiting > 0) {
                LOG.info(
                        "{} delayed, half or popped message(s) wait for the next start. RocketMQ would not deliver them.",
                        waiting);
            }
        }
    }

    private void release() throws IOException {
        try (lock;
                parts.log;
                parts.files;
                parts.dispatcher) {
            parts.healer.close();
        }
    }
}
