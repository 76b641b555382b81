package io.keelmq.store.internal.append;

import io.keelmq.commitlog.internal.Flusher;
import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.store.internal.dispatch.Dispatcher;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/**
 * Slows appends down when the dispatcher or the flusher falls too far behind, and wakes both after a write.
 * Thread-safe.
 */
public final class AppendThrottle {
    private static final long MAX_UNDISPATCHED_BYTES = 16 << 20;
    private static final CompletableFuture<Void> AT_ONCE = CompletableFuture.completedFuture(null);

    private final LogWriter log;
    private final Flusher flusher;
    private final Dispatcher dispatcher;
    private final WakeUpSignal dispatchSignal;
    private final long maxUnflushedBytes;

    public AppendThrottle(
            LogWriter log,
            Flusher flusher,
            Dispatcher dispatcher,
            WakeUpSignal dispatchSignal,
            long maxUnflushedBytes) {
        this.log = log;
        this.flusher = flusher;
        this.dispatcher = dispatcher;
        this.dispatchSignal = dispatchSignal;
        this.maxUnflushedBytes = maxUnflushedBytes;
    }

    /** Makes a writer that is too far ahead do the dispatcher's work. Meanwhile it reads no more from its sockets. */
    public void catchUpIfBehind() throws IOException {
        while (log.written() - dispatcher.dispatched() > MAX_UNDISPATCHED_BYTES) {
            dispatcher.dispatchOnce();
        }
    }

    /** Wakes the flusher after a write, if need be. The future completes when the write may be acknowledged. */
    CompletableFuture<Void> written(boolean needsFlush) {
        long unflushed = log.written() - log.flushed();
        CompletableFuture<Void> acknowledgeable = AT_ONCE;
        if (needsFlush || unflushed > maxUnflushedBytes) {
            acknowledgeable = flusher.whenFlushed();
        } else if (unflushed > maxUnflushedBytes / 4) {
            flusher.flushSoon();
        }
        return acknowledgeable;
    }

    public void wakeDispatcher() {
        dispatchSignal.raise();
    }

    static CompletableFuture<Void> nothingWritten() {
        return AT_ONCE;
    }

    void flushFailed(IOException cause) {
        flusher.fail(cause);
    }
}
