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
 * Hands each record, in log order, to the views. It starts no thread: the store runs it, and whoever needs the views
 * up to date lends a hand.
 */
public final class Dispatcher implements AutoCloseable {
    private static final int ROUND_RECORDS = 2048;

    private final LogWriter log;
    private final LogScanner scanner;
    private final DispatchHandler[] handlers;
    private final byte[] lastHeader = new byte[RecordLayout.MIN_BYTES];
    /** Fair, so that a checkpoint gets in between the rounds of a busy dispatcher. */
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

    /** All before this position is in the views. Any thread. */
    public long dispatched() {
        return dispatched;
    }

    /** Applies some records, and returns whether more are waiting. */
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

    /** Returns once all that is written now is in the views. */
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

    /** Runs {@code capture} between two rounds, when all views stand at the mark that it is given. */
    public <T> T betweenRounds(Function<DispatchPosition, T> capture) {
        lock.lock();
        try {
            return capture.apply(dispatchPosition);
        } finally {
            lock.unlock();
        }
    }

    /** Ends recovery: goes on at the end of the log, with what this run writes. */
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
