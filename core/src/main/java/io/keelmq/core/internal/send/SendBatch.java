package io.keelmq.core.internal.send;

import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.EventLoop;
import io.keelmq.core.internal.stats.TrafficCounters;
import io.keelmq.core.internal.topics.SendTarget;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.append.Appender;
import io.keelmq.store.internal.dedup.DuplicateFilter;
import io.keelmq.store.internal.dedup.UnseenIds;
import io.keelmq.store.internal.state.Topic;
import java.time.Duration;
import java.util.BitSet;
import java.util.concurrent.CompletableFuture;

/**
 * Gathers the sends that arrive together on one event loop, from all connections and protocols, and appends them to the
 * CommitLog with one write. Confined to that loop.
 */
public final class SendBatch {
    /** Above this size the fixed cost of a write no longer matters. */
    private static final int LARGE_BYTES = 128 << 10;

    private static final int FULL_BYTES = 512 << 10;
    private static final int MAX_SENDS = 1024;

    private final Appender appender;
    private final AppendBatch records;
    private final DuplicateFilter.BatchCheck duplicates;
    private final PendingFlushes flushes;
    private final TrafficCounters traffic;
    private SendResults results = new SendResults();
    /** Which of the current send's first {@link #checkedMessages} messages are certainly new. */
    private final BitSet newMessages = new BitSet();

    private int checkedMessages;
    private boolean needsFlush;
    private boolean hasImmediateSends;
    private long startNanos;

    public SendBatch(
            EventLoop loop,
            Appender appender,
            DuplicateFilter.BatchCheck duplicates,
            Duration flushTimeout,
            TrafficCounters traffic) {
        this.appender = appender;
        this.duplicates = duplicates;
        this.traffic = traffic;
        records = appender.newBatch();
        flushes = new PendingFlushes(loop, flushTimeout);
    }

    /**
     * Starts a send, and returns its result for the caller to begin. The messages follow through {@link #add}.
     *
     * @param storedIn the target itself, or the system topic in which a delayed or half message is kept first
     */
    SendResult begin(ClientConnection connection, SendTarget target, int queueId, Topic storedIn, int storedQueueId) {
        int sends = results.size();
        if (sends > 0
                && needsFlush != target.isSyncFlush()
                && results.get(sends - 1).connection() != connection) {
            append(); // so that no client waits for a flush that only another client needs
        }
        if (results.size() == 0) {
            startNanos = System.nanoTime();
            needsFlush = false;
            hasImmediateSends = false;
        }
        needsFlush |= target.isSyncFlush();
        hasImmediateSends |= storedIn.equals(target.topic());
        checkedMessages = 0;
        records.begin(storedIn, storedQueueId, target.topic());
        SendResult result = results.add();
        result.setTarget(queueId, target.isSyncFlush());
        return result;
    }

    /** Checks the next message of the current send against the topic's recent ids. */
    void checkForDuplicate(SendTarget target, MessageDraft message) {
        if (target.deduplicates()) {
            newMessages.set(checkedMessages++, duplicates.isNew(target.topic(), message.properties()));
        }
    }

    /** Whether a message of the current send needs a look-up before it is stored. If so, it must be abandoned. */
    boolean mayHaveDuplicate() {
        return checkedMessages > 0 && newMessages.nextClearBit(0) < checkedMessages;
    }

    /** Abandons the current send, and returns which of its messages were new. */
    UnseenIds abandonForLookup() {
        UnseenIds unseen = duplicates.unseen(newMessages.get(0, checkedMessages));
        abandon();
        return unseen;
    }

    /** Copies a message into the current send. If this throws, the caller must {@link #abandon} the send. */
    void add(MessageDraft message) {
        records.add(message);
    }

    /** Copies the only message of the current send, and ends the send. */
    void addOnly(MessageDraft message) {
        try {
            records.add(message);
        } catch (RuntimeException | OutOfMemoryError e) {
            abandon();
            throw e;
        }
        end();
    }

    void end() {
        if (results.size() == MAX_SENDS || records.bytes() >= FULL_BYTES) {
            append();
        }
    }

    void abandon() {
        records.abandon();
        results.removeLast();
        if (results.size() == 0) {
            records.clear(); // releases the buffer that a large send made it allocate
            duplicates.endBatch();
        }
    }

    /** Whether waiting for more sends would gain little. */
    public boolean isLarge() {
        return records.bytes() >= LARGE_BYTES;
    }

    /** Like {@link #append}, but does nothing if only delayed and half messages are staged. */
    public void appendUnlessAllDeferred() {
        if (hasImmediateSends) {
            append();
        }
    }

    /** Appends all staged sends. Their results are reported now, or after the flush if any of them needs one. */
    public void append() {
        if (results.size() == 0) {
            return;
        }
        CompletableFuture<Void> flushed;
        try {
            flushed = appender.append(records);
            recordOutcomes(flushed);
        } catch (RuntimeException e) {
            flushed = CompletableFuture.failedFuture(e);
        } finally {
            records.clear();
            duplicates.endBatch();
        }
        if (flushed.isDone() && !flushed.isCompletedExceptionally()) {
            results.report();
        } else {
            results = flushes.hold(results, flushed);
        }
    }

    private void recordOutcomes(CompletableFuture<Void> flushed) {
        int sends = results.size();
        int messages = 0;
        for (int send = 0; send < sends; send++) {
            results.get(send).setOutcome(records, send);
            messages += results.get(send).messages();
        }
        traffic.messagesIn.add(messages);
        long sinceNanos = startNanos; // every send of the batch is timed from the first
        if (flushed.isDone()) {
            traffic.sendLatency.record(System.nanoTime() - sinceNanos, sends);
        } else {
            var unused = flushed.thenRun(() -> traffic.sendLatency.record(System.nanoTime() - sinceNanos, sends));
        }
    }
}
