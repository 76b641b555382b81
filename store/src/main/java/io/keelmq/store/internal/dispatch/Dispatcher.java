package io.keelmq.store.internal.dispatch;

import io.keelmq.commitlog.internal.ControlRecord;
import io.keelmq.commitlog.internal.LogScanner;
import io.keelmq.commitlog.internal.LogWriter;
import io.keelmq.message.internal.RecordLayout;
import io.keelmq.message.internal.RecordView;
import io.keelmq.message.internal.SysFlag;
import io.keelmq.store.internal.state.DispatchHandler;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.StateChangeCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;

/**
 * Passes each CommitLog record, in order, to the handlers that build the derived indexes. It starts no thread: the
 * store runs it in the background, and a caller that needs up-to-date indexes runs it too.
 */
public final class Dispatcher implements AutoCloseable {
    private static final int ROUND_RECORDS = 2048;

    private final LogWriter log;
    private final LogScanner scanner;
    private final DispatchHandler[] handlers;
    private final byte[] lastHeader = new byte[RecordLayout.MIN_BYTES];
    /** The lock is fair, so that a checkpoint can run between the rounds of a busy dispatcher. */
    private final ReentrantLock lock = new ReentrantLock(true);

    private DispatchPosition dispatchPosition;
    private volatile long dispatched;

    public Dispatcher(LogWriter log, LogScanner scanner, List<DispatchHandler> handlers, DispatchPosition from) {
        this.log = log;
        this.scanner = scanner;
        this.handlers = handlers.toArray(DispatchHandler[]::new);
        this.dispatchPosition = from;
        this.dispatched = from.position();
    }

    /** Returns the position up to which the derived indexes are complete. Thread-safe. */
    public long dispatched() {
        return dispatched;
    }

    /** Dispatches one round of records, and returns whether there are more. */
    public boolean dispatchOnce() throws IOException {
        lock.lock();
        try {
            long limit = log.written();
            if (dispatched < limit) {
                round(limit);
            }
            return dispatched < log.written();
        } finally {
            lock.unlock();
        }
    }

    /** Blocks until everything written so far is dispatched. */
    public void catchUp() throws IOException {
        for (long target = log.written(); dispatched < target; ) {
            dispatchOnce();
        }
    }

    private void round(long limit) throws IOException {
        boolean insideRun = dispatchPosition.insideRun();
        long lastPosition = -1;
        int lastBytes = 0;
        long storeTimeMillis = dispatchPosition.storeTimeMillis();
        RecordView record;
        for (int count = 0; count < ROUND_RECORDS && (record = scanner.next(limit)) != null; count++) {
            if (record.storeTimeMillis() < storeTimeMillis) {
                apply(new StateChange.ClockJump(record.position()), record.position());
            }
            if (SysFlag.isQueued(record.sysFlag())) {
                for (DispatchHandler handler : handlers) {
                    handler.apply(record);
                }
            } else {
                insideRun = applyControl(record, insideRun);
            }
            lastPosition = record.position();
            lastBytes = record.size();
            storeTimeMillis = record.storeTimeMillis();
            record.buffer().get(record.start(), lastHeader);
        }
        for (DispatchHandler handler : handlers) {
            handler.endRound();
        }
        if (lastPosition >= 0) {
            dispatchPosition = new DispatchPosition(
                    lastPosition + lastBytes,
                    lastPosition,
                    DispatchPosition.sumOf(ByteBuffer.wrap(lastHeader), 0),
                    storeTimeMillis,
                    insideRun);
        }
        dispatched = scanner.position();
    }

    private boolean applyControl(RecordView record, boolean insideRun) throws IOException {
        ControlRecord kind = ControlRecord.kindOf(record);
        if (kind == ControlRecord.CHANGES) {
            for (StateChange change : StateChangeCodec.decode(record.body())) {
                apply(change, record.position());
            }
        }
        return (kind == null || kind == ControlRecord.FILLER) ? insideRun : kind != ControlRecord.RUN_STOP;
    }

    private void apply(StateChange change, long position) throws IOException {
        for (DispatchHandler handler : handlers) {
            handler.apply(change, position);
        }
    }

    /** Runs {@code capture} between two rounds, when all handlers are at the position that it receives. */
    public <T> T betweenRounds(Function<DispatchPosition, T> capture) {
        lock.lock();
        try {
            return capture.apply(dispatchPosition);
        } finally {
            lock.unlock();
        }
    }

    /** Ends recovery, and continues at the end of the log with the records of this run. */
    public void followFrom(long end) {
        scanner.followFrom(end);
        dispatched = end;
    }

    @Override
    public void close() {
        lock.lock();
        try {
            dispatched = Long.MAX_VALUE;
            scanner.close();
        } finally {
            lock.unlock();
        }
    }
}
