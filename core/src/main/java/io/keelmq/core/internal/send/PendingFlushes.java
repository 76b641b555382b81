package io.keelmq.core.internal.send;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.EventLoop;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Holds back the results of appended sends until their batch is flushed, or the flush has timed out. One timer serves all
 * batches. Confined to one event loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the timer and the callback only call back into this class
final class PendingFlushes {
    /** About the size of a response. One-way sends count too, so that a flood of them meets back-pressure. */
    private static final int BYTES_PER_SEND = 256;

    private static final int BYTES_PER_FURTHER_MESSAGE = 32;
    private static final int MAX_SPARE_LISTS = 16;

    private record InFlight(ClientConnection connection, int bytes) {}

    private static final class Flush {
        final SendResults results;
        final long deadlineNanos;
        final List<InFlight> inFlight = new ArrayList<>(2);

        Flush(SendResults results, long deadlineNanos) {
            this.results = results;
            this.deadlineNanos = deadlineNanos;
        }
    }

    private final EventLoop loop;
    private final Duration timeout;
    /** The batches whose results have not been reported, oldest first. */
    private final Set<Flush> unreported = new LinkedHashSet<>();

    private final Deque<SendResults> spareLists = new ArrayDeque<>();
    private boolean timerIsSet;

    PendingFlushes(EventLoop loop, Duration timeout) {
        this.loop = loop;
        this.timeout = timeout;
    }

    /** Takes the results over, and returns an empty list for the next batch. */
    SendResults hold(SendResults results, CompletableFuture<Void> flushed) {
        Flush flush = new Flush(results, loop.nowNanos() + timeout.toNanos());
        for (int index = 0; index < results.size(); ) {
            ClientConnection connection = results.get(index).connection();
            int bytes = 0;
            for (; index < results.size() && results.get(index).connection() == connection; index++) {
                bytes += bytesOf(results.get(index));
            }
            connection.addInFlight(bytes);
            flush.inFlight.add(new InFlight(connection, bytes));
        }
        unreported.add(flush);
        setTimer();
        flushed.whenComplete((done, failure) -> loop.execute(() -> finish(flush, failure)));
        return spareLists.isEmpty() ? new SendResults() : spareLists.pop();
    }

    private static int bytesOf(SendResult result) {
        TimerId timer = result.timerId();
        return BYTES_PER_SEND
                + BYTES_PER_FURTHER_MESSAGE * Math.max(0, result.messages() - 1)
                + (timer == null ? 0 : timer.messageId().length()); // the producer chooses the id, so it may be long
    }

    private void finish(Flush flush, @Nullable Throwable failure) {
        if (unreported.remove(flush)) {
            if (failure != null) {
                BrokerException error = BrokerException.of(failure);
                flush.results.forEach(result -> result.fail(error));
            }
            report(flush);
        }
        // A timeout does not release these bytes, so a disk that hangs stops the producers.
        flush.inFlight.forEach(held -> held.connection().removeInFlight(held.bytes()));
    }

    private void report(Flush flush) {
        flush.results.report();
        if (spareLists.size() < MAX_SPARE_LISTS) {
            spareLists.push(flush.results);
        }
    }

    private void setTimer() {
        if (!timerIsSet && !unreported.isEmpty()) {
            timerIsSet = true;
            loop.schedule(this::reportTimeouts, oldest().deadlineNanos - loop.nowNanos());
        }
    }

    private Flush oldest() {
        return unreported.iterator().next();
    }

    private void reportTimeouts() {
        timerIsSet = false;
        while (!unreported.isEmpty() && loop.nowNanos() - oldest().deadlineNanos >= 0) {
            Flush flush = oldest();
            unreported.remove(flush);
            flush.results.forEach(result -> result.setFlushTimedOut(timeout));
            report(flush);
        }
        setTimer();
    }
}
