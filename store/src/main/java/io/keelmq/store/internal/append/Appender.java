package io.keelmq.store.internal.append;

import static java.util.Objects.requireNonNull;

import io.keelmq.commitlog.internal.ControlRecord;
import io.keelmq.commitlog.internal.LogFiles;
import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.commitlog.internal.disk.FlushFailedException;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.store.internal.dispatch.QueueTable;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.StateChangeCodec;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.support.Refusal;
import io.keelmq.store.internal.support.StoreHealth;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Appends messages and control records to the CommitLog, on the caller's thread. Thread-safe. */
public final class Appender {
    private final ReentrantLock lock = new ReentrantLock();
    private final LogFiles files;
    private final LogWriter log;
    private final LogTail tail;
    private final Sequencer sequencer;
    private final AppendThrottle throttle;
    private final StoreHealth health;
    private final Host storeHost;
    private final Time time;
    private boolean runStopped;

    public Appender(
            LogFiles files,
            LogWriter log,
            QueueTable queues,
            AppendThrottle throttle,
            StoreHealth health,
            Host storeHost,
            Time time) {
        this.files = files;
        this.log = log;
        this.tail = new LogTail(files, log, storeHost, time);
        this.sequencer = new Sequencer(queues);
        this.throttle = throttle;
        this.health = health;
        this.storeHost = storeHost;
        this.time = time;
    }

    public AppendBatch newBatch() {
        return new AppendBatch(storeHost, false);
    }

    /**
     * Creates a batch for copies of accepted messages. They may be a little larger, and are written even if the disk
     * counts as full. The caller runs the dispatcher after appending it.
     */
    public AppendBatch newInternalBatch() {
        return new AppendBatch(storeHost, true);
    }

    /** Returns whether a request of this size fits in an internal batch. */
    public boolean fits(int bytes) {
        return bytes <= tail.maxRequestBytes(true);
    }

    /**
     * Stores the batch's requests, usually with one write, and sets each request's result. The future completes when
     * the stored requests may be acknowledged, and fails if their flush fails.
     */
    public CompletableFuture<Void> append(AppendBatch batch) {
        try {
            throttle.catchUpIfBehind();
        } catch (IOException e) {
            health.fail(e);
        }
        lock.lock();
        try {
            for (int next = 0; next < batch.requests(); ) {
                next = appendRun(batch, next);
            }
        } finally {
            lock.unlock();
        }
        boolean stored = false;
        boolean needsFlush = false;
        for (int i = 0; i < batch.requests(); i++) {
            AppendBatch.Request request = batch.request(i);
            stored |= request.refusal == null;
            needsFlush |= request.refusal == null && request.destination.isSync();
        }
        CompletableFuture<Void> acknowledgeable =
                stored ? throttle.written(needsFlush) : AppendThrottle.nothingWritten();
        if (!batch.internal) {
            throttle.wakeDispatcher();
        }
        return acknowledgeable;
    }

    /** Writes as many requests from {@code first} on as go into one write, and returns the index of the next. */
    private int appendRun(AppendBatch batch, int first) {
        AppendBatch.Request head = batch.request(first);
        head.refusal = refusalOf(head, batch.internal);
        if (head.refusal != null) {
            return first + 1;
        }
        int end = first;
        try {
            if (head.bytes > tail.room()) {
                tail.roll();
            }
            long nowMillis = time.epochMillis();
            long position = log.written();
            long room = tail.room();
            int maxBytes = tail.maxRequestBytes(batch.internal);
            int bytes = 0;
            boolean flushFollows = false;
            for (; end < batch.requests(); end++) {
                AppendBatch.Request request = batch.request(end);
                if (request.isOrphaned() || bytes + request.bytes > room || request.bytes > maxBytes) {
                    break;
                }
                sequencer.sequence(batch, request, position + bytes, nowMillis);
                bytes += request.bytes;
                flushFollows |= request.destination.isSync();
            }
            log.write(position, batch.records().slice(head.start, bytes), flushFollows);
            return end;
        } catch (IOException e) {
            Refusal refusal = writeFailed(e);
            head.refusal = refusal;
            for (int i = end - 1; i >= first; i--) {
                sequencer.undo(batch.request(i));
                batch.request(i).refusal = refusal;
            }
            return Math.max(end, first + 1);
        }
    }

    private @Nullable Refusal refusalOf(AppendBatch.Request request, boolean internal) {
        if (request.isOrphaned()) {
            return new Refusal(
                    Refusal.Reason.NO_SUCH_TOPIC, "topic " + request.destination.name() + " has been deleted");
        }
        Refusal tooLarge = tail.refuseIfTooLarge(request.bytes, internal);
        return tooLarge != null ? tooLarge : internal ? health.stopReason() : health.refusal();
    }

    private Refusal writeFailed(IOException cause) {
        if (cause instanceof FlushFailedException) {
            throttle.flushFailed(cause);
            return requireNonNull(health.refusal());
        }
        return health.markDiskFull(
                "the disk refused a write to %s: %s".formatted(files.pathOf(log.written()), cause.getMessage()));
    }

    /** Appends state changes, which the caller then dispatches. The future completes when they may be acknowledged. */
    public CompletableFuture<Void> appendChanges(List<StateChange> changes, boolean needsFlush) throws IOException {
        for (byte[] body : StateChangeCodec.encode(changes, Math.min(files.fileBytes() / 4, 256 << 10))) {
            appendControl(ControlRecord.CHANGES.draft(body), () -> {});
        }
        return throttle.written(needsFlush);
    }

    /** Appends the record that deletes a topic. No message of the topic can follow it. */
    public void appendDeletion(Topic topic) throws IOException {
        byte[] body = StateChangeCodec.encode(List.of(new StateChange.DeleteTopic(topic.name())), Integer.MAX_VALUE)
                .get(0);
        appendControl(ControlRecord.CHANGES.draft(body), () -> {
            topic.markDeleted();
            sequencer.forget(topic);
        });
    }

    /** Creates the next log file ahead of time, so that no append has to wait for that. */
    public void prepareNextFile() throws IOException {
        files.prepare(log.written() + files.fileBytes());
    }

    public void startRun() throws IOException {
        appendControl(ControlRecord.RUN_START.versionDraft(), () -> {});
    }

    /** Turns a follower into the leader, and appends the run's start record before any other record. */
    public void startLeading() throws IOException {
        lock.lock();
        try {
            health.lead();
            startRun();
        } finally {
            lock.unlock();
        }
    }

    /** Appends the record of a clean stop. Nothing can follow it. */
    public void stopRun() throws IOException {
        health.beginClosing();
        appendControl(ControlRecord.RUN_STOP.versionDraft(), () -> runStopped = true);
    }

    private void appendControl(MessageDraft record, Runnable onWritten) throws IOException {
        lock.lock();
        try {
            health.requireNotFailed();
            if (runStopped) {
                throw new IOException("the broker is stopping");
            }
            tail.writeControl(record);
            onWritten.run();
        } catch (FlushFailedException e) {
            throttle.flushFailed(e);
            throw e;
        } finally {
            lock.unlock();
        }
    }
}
