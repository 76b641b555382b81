package io.keelmq.core.internal;

import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.EventLoop;
import io.keelmq.core.internal.session.NameRule;
import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.core.internal.session.ResponseReservation;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Plays a front end's connection and event loop, with no socket and no wire format. */
final class TestConnection implements ClientConnection, EventLoop, AutoCloseable {
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final NameRule nameRule;

    TestConnection(NameRule nameRule) {
        this.nameRule = nameRule;
    }

    /** Runs the call on the event loop, and returns its result or throws its exception. */
    <T> T onLoop(Supplier<T> call) {
        try {
            return CompletableFuture.supplyAsync(call, thread).join();
        } catch (CompletionException e) {
            throw (RuntimeException) e.getCause();
        }
    }

    @Override
    public boolean execute(Runnable task) {
        try {
            thread.execute(task);
            return true;
        } catch (RejectedExecutionException closed) {
            return false;
        }
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, long delayNanos) {
        return thread.schedule(task, delayNanos, TimeUnit.NANOSECONDS);
    }

    @Override
    public long nowNanos() {
        return System.nanoTime();
    }

    @Override
    public boolean isCongested() {
        return false;
    }

    @Override
    public EventLoop loop() {
        return this;
    }

    @Override
    public NameRule nameRule() {
        return nameRule;
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public void onClose(Runnable action) {}

    @Override
    public void disconnect(String cause) {
        throw new AssertionError("disconnected: " + cause);
    }

    @Override
    public boolean isReady() {
        return true;
    }

    @Override
    public void whenReady(Runnable task) {
        task.run();
    }

    @Override
    public void addInFlight(int bytes) {}

    @Override
    public void removeInFlight(int bytes) {}

    @Override
    public <T> void await(
            CompletableFuture<T> work,
            RequestWeight weight,
            Consumer<? super T> done,
            Consumer<Throwable> failed,
            Consumer<? super T> abandoned) {
        var unused = work.whenCompleteAsync(
                (value, failure) -> {
                    if (failure == null) {
                        done.accept(value);
                    } else {
                        failed.accept(failure);
                    }
                },
                thread);
    }

    @Override
    public ResponseReservation newReservation() {
        return new ResponseReservation() {
            @Override
            public int availableBytes() {
                return Integer.MAX_VALUE;
            }

            @Override
            public boolean tryReserve(int bytes) {
                return true;
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void notifyMembersChanged(String group) {}

    @Override
    public void notifyOffsetsReset(String group) {}

    @Override
    public void checkTransaction(byte[] halfRecord, long commitLogOffset) {}

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
