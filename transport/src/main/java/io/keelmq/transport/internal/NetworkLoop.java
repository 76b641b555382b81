package io.keelmq.transport.internal;

import io.keelmq.core.internal.Shard;
import io.keelmq.core.internal.session.EventLoop;
import io.netty.util.concurrent.EventExecutor;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one network thread, and holds what its connections share: the read buffer, the memory budgets and its shard of
 * the core. A turn is one pass over all sockets that are ready. Only {@link #execute} may be called from other threads.
 */
public final class NetworkLoop implements EventLoop {
    private static final Logger LOG = LoggerFactory.getLogger(NetworkLoop.class);
    private static final int MAX_UNFLUSHED_BYTES = 1 << 20;
    private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final EventExecutor executor;
    private final LongSupplier clock;
    private final MemoryBudget budget;
    private final UnsentBytes unsent;

    private final Runnable endTurn = this::endTurn;
    private final ReadBuffer readBuffer = new ReadBuffer();
    private final SmallWrites smallWrites = new SmallWrites();
    private final NetworkLimits limits;
    private final Set<FrameReader> readers = new HashSet<>();
    private final Queue<Connection> unflushed = new ArrayDeque<>();
    private @Nullable Shard shard;
    private int largestFrameBytes;
    private Runnable housekeeping = () -> {};
    private int unflushedBytes;
    private boolean turnEndScheduled;
    private boolean ticking;
    private @Nullable Runnable onDrained;
    private long nextClosureLogNanos;
    private long unsheddableBytes;

    NetworkLoop(EventExecutor executor, LongSupplier clock, NetworkLimits limits, int loops) {
        this.limits = limits;
        this.executor = executor;
        this.clock = clock;

        budget = new MemoryBudget(limits.maxUnfinishedBytes() / loops, this::execute);
        unsent = new UnsentBytes(limits.maxUnsentBytes() / loops);
        nextClosureLogNanos = clock.getAsLong();
    }

    void serve(Shard value, Runnable eachSecond) {
        shard = value;
        housekeeping = eachSecond;
        onDrained = null;
    }

    /** This loop's part of the core. A replica gets a new one when it reopens its store, after closing all connections. */
    public Shard shard() {
        return Objects.requireNonNull(shard);
    }

    @Override
    public boolean execute(Runnable task) {
        try {
            executor.execute(task);
            return true;
        } catch (RejectedExecutionException ended) {
            return false;
        }
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, long delayNanos) {
        return executor.schedule(task, delayNanos, TimeUnit.NANOSECONDS);
    }

    @Override
    public long nowNanos() {
        return clock.getAsLong();
    }

    NetworkLimits limits() {
        return limits;
    }

    ReadBuffer readBuffer() {
        return readBuffer;
    }

    SmallWrites smallWrites() {
        return smallWrites;
    }

    MemoryBudget budget() {
        return budget;
    }

    UnsentBytes unsent() {
        return unsent;
    }

    @Override
    public boolean isCongested() {
        return unsent.isOverLimit();
    }

    void flushAtEndOfTurn(Connection connection) {
        unflushed.add(connection);
        endTurnSoon();
    }

    /** Netty runs tasks after it has read all sockets that are ready, so a task marks the end of the turn. */
    void endTurnSoon() {
        if (!turnEndScheduled) {
            turnEndScheduled = true;
            execute(endTurn);
        }
    }

    private void endTurn() {
        try {
            shard().appendStagedSends();
            flushAll();
        } finally {
            turnEndScheduled = false;
        }
    }

    /** A turn may serve thousands of connections, whose responses must not all wait in memory for its end. */
    void wrote(int bytes) {
        unflushedBytes += bytes;
        if (unflushedBytes > MAX_UNFLUSHED_BYTES) {
            flushAll();
        }
    }

    private void flushAll() {
        unflushedBytes = 0;
        while (!unflushed.isEmpty()) {
            unflushed.remove().flush();
        }
    }

    void add(FrameReader reader) {
        readers.add(reader);
        largestFrameBytes =
                Math.max(largestFrameBytes, reader.connection().framing().maxNeededBytes());
        if (onDrained != null) {
            reader.connection().closeNow();
        } else if (!ticking) {
            scheduleTick();
        }
    }

    void remove(FrameReader reader) {
        readers.remove(reader);
        reportIfDrained();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the tick is never cancelled; it stops with the last connection
    private void scheduleTick() {
        ticking = !readers.isEmpty();
        if (ticking) {
            schedule(this::tick, SECOND_NANOS);
        }
    }

    private void tick() {
        scheduleTick();
        long now = nowNanos();
        for (FrameReader reader : List.copyOf(readers)) {
            reader.connection().countUnsent();
            reader.closeIfStuck(now);
        }
        housekeeping.run();
    }

    /**
     * Thousands of small unfinished frames add up. Well above the limit, the connections that have waited longest are
     * closed at once.
     */
    void disconnectIfOverBudget() {
        if (!budget.isExhausted()) {
            unsheddableBytes = 0;
            return;
        }
        long step = budget.limitBytes() / 4;
        long tolerated = step + largestFrameBytes;
        if (budget.excessBytes() > Math.max(tolerated, unsheddableBytes) + step) {
            long now = nowNanos();
            Iterator<FrameReader> oldestFirst = readers.stream()
                    .filter(FrameReader::holdsMemoryByOwnFault)
                    .sorted(Comparator.comparingLong(reader -> reader.unfinishedSinceNanos() - now))
                    .toList()
                    .iterator();
            while (budget.excessBytes() > tolerated && oldestFirst.hasNext()) {
                oldestFirst.next().disconnect("its frame is unfinished, and maxUnfinishedBytes is overrun");
            }
            unsheddableBytes = budget.excessBytes();
        }
    }

    /** At most one line a second, so that a broken client cannot fill the log. */
    void logDisconnect(@Nullable Object connection, String cause) {
        long now = nowNanos();
        if (now - nextClosureLogNanos >= 0) {
            nextClosureLogNanos = now + SECOND_NANOS;
            LOG.warn("Closing the connection from {}: {}", connection, cause.replaceAll("\\p{Cc}", " "));
        }
    }

    /** Runs {@code drained} when every connection has had its responses and is closed. Callable from any thread. */
    void drain(Runnable drained) {
        execute(() -> {
            onDrained = drained;
            List.copyOf(readers).forEach(reader -> reader.connection().closeAfterResponses());
            reportIfDrained();
        });
    }

    /** Callable from any thread. */
    void closeAll() {
        execute(() -> List.copyOf(readers).forEach(reader -> reader.connection().closeNow()));
    }

    private void reportIfDrained() {
        if (onDrained != null && readers.isEmpty()) {
            onDrained.run();
            onDrained = () -> {};
        }
    }
}
