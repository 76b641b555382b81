package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.read.BlockingExecutor;
import io.keelmq.store.internal.read.GroupFilterPolicy;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tracks one POP request while it is served: the messages taken, the remaining limits, and the writes that its response
 * must wait for.
 */
final class PopOperation {
    /** The {@link ResponseBudget} has no room for the next messages. */
    static final class OutOfBudget extends IOException {
        private static final long serialVersionUID = 1;
    }

    private static final long BUDGET_RETRY_MILLIS = 50;
    private static final long RECHECK_MILLIS = 200;

    final PopQuery query;
    final long nowMillis;

    private final List<PopResult.Part> parts = new ArrayList<>();
    private final List<CompletableFuture<Void>> writes = new ArrayList<>();
    private final @Nullable Topic topic;
    private final ResponseBudget budget;
    private boolean outOfMemory;
    private int messages;
    private int bytes;
    private long rest;
    private long blockedUntilMillis;

    PopOperation(PopQuery query, @Nullable Topic topic, ResponseBudget budget, long nowMillis) {
        this.topic = topic;
        this.budget = budget;
        this.query = query;
        this.nowMillis = nowMillis;
    }

    boolean isFull() {
        return messages >= query.maxMessages() || bytes >= query.maxBytes();
    }

    int messagesLeft() {
        return query.maxMessages() - messages;
    }

    int bytesLeft() {
        return Math.max(1, Math.min(query.maxBytes() - bytes, budget.availableBytes()));
    }

    boolean isEmpty() {
        return messages == 0;
    }

    /** Reserves response memory. Call it before the records are copied or leased. */
    void reserve(int recordBytes) throws OutOfBudget {
        if (recordBytes > 0 && !budget.tryReserve(recordBytes)) {
            outOfMemory = true;
            throw new OutOfBudget();
        }
    }

    long untilMillis() {
        return nowMillis + query.invisibleMillis();
    }

    void add(boolean retry, int queueId, List<PopResult.Message> taken) {
        if (!taken.isEmpty()) {
            parts.add(new PopResult.Part(retry, queueId, taken));
            messages += taken.size();
            bytes += taken.stream().mapToInt(message -> message.record().size()).sum();
        }
    }

    void addRemaining(long count) {
        rest += Math.max(0, count);
    }

    /**
     * Excludes messages from the remaining count because they are at or after one for a consumer with another filter.
     */
    void leaveToOtherMembers(long count) {
        rest -= count;
        blockedUntil(nowMillis + RECHECK_MILLIS);
    }

    boolean isForAnotherMember(RecordView record) {
        GroupFilterPolicy groupPolicy = query.selector().groupPolicy();
        Function<RecordView, GroupFilterPolicy.Verdict> rule = groupPolicy == null ? null : groupPolicy.currentRule();
        return rule != null && rule.apply(record) == GroupFilterPolicy.Verdict.WAIT;
    }

    void blockedUntil(long timeMillis) {
        blockedUntilMillis = blockedUntilMillis == 0 ? timeMillis : Math.min(blockedUntilMillis, timeMillis);
    }

    void await(CompletableFuture<Void> write) {
        writes.add(write);
    }

    /**
     * Runs a write under the delivery lock, if the state that the pop has read from is unchanged. Otherwise, as after an
     * offset reset or the topic's deletion, it returns false, and the result says that another pop may find more.
     */
    boolean writeIf(
            DeliveryWriter deliveryWriter,
            BlockingExecutor.Call<Boolean> isUnchanged,
            BlockingExecutor.Call<CompletableFuture<Void>> write)
            throws IOException {
        return deliveryWriter.runLocked(() -> {
            if (topic == null || topic.isDeleted() || !isUnchanged.run()) {
                addRemaining(1);
                return false;
            }
            deliveryWriter.matchDurabilityOf(topic); // a retry topic's own flush mode may be weaker
            await(write.run());
            return true;
        });
    }

    CompletableFuture<PopResult> finish() {
        PopResult popped = outOfMemory && isEmpty()
                ? new PopResult(nowMillis, parts, 0, nowMillis + BUDGET_RETRY_MILLIS, true)
                : new PopResult(nowMillis, parts, rest, blockedUntilMillis, outOfMemory);
        return CompletableFuture.allOf(writes.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> popped);
    }
}
