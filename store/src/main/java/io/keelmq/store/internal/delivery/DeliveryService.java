package io.keelmq.store.internal.delivery;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.dedup.DuplicateFilter;
import io.keelmq.store.internal.metadata.ConsumerOffsets;
import io.keelmq.store.internal.read.BlockingExecutor;
import io.keelmq.store.internal.read.SkippedMessage;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.Topic;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Offers the broker POP, acknowledgements, retries, dead letters, transactions, recalls and de-duplicated sends.
 * Thread-safe, and no method blocks.
 *
 * <p>Calls take effect in the order in which they were made, unless one has to wait for a repair. An acknowledgement
 * may take effect sooner, with earlier ones that still wait. A future completes
 * when the result is as durable as the topic's messages.
 */
public final class DeliveryService {
    private final BlockingExecutor executor;
    private final DeliveryWriter deliveryWriter;
    private final PendingLimit limit;
    private final DuplicateFilter duplicateFilter;
    private final Deduplicator deduplicator;
    private final RetryService retries;
    private final DeadLetterWriter deadLetters;
    private final DeadLetterResender resends;
    private final TimerRecaller recalls;
    private final PendingAdmin pendingAdmin;
    private final TransactionManager transactions;
    private final PopService pops;
    private final OrderedPopService orderedPops;
    private final LeaseManager leases;
    private final RetryTopicMover retryMover;
    private final ConsumerOffsets offsets;
    private final Time time;
    private final CallBatcher<Lease, Void> acknowledgements;

    public DeliveryService(
            BlockingExecutor executor,
            DeliveryWriter deliveryWriter,
            PendingLimit limit,
            DuplicateFilter duplicateFilter,
            Deduplicator deduplicator,
            RetryService retries,
            DeadLetterWriter deadLetters,
            DeadLetterResender resends,
            TimerRecaller recalls,
            PendingAdmin pendingAdmin,
            TransactionManager transactions,
            PopService pops,
            OrderedPopService orderedPops,
            LeaseManager leases,
            RetryTopicMover retryMover,
            ConsumerOffsets offsets,
            Time time) {
        this.executor = executor;
        this.deliveryWriter = deliveryWriter;
        this.limit = limit;
        this.duplicateFilter = duplicateFilter;
        this.deduplicator = deduplicator;
        this.retries = retries;
        this.deadLetters = deadLetters;
        this.resends = resends;
        this.recalls = recalls;
        this.pendingAdmin = pendingAdmin;
        this.transactions = transactions;
        this.pops = pops;
        this.orderedPops = orderedPops;
        this.leases = leases;
        this.retryMover = retryMover;
        this.offsets = offsets;
        this.time = time;
        acknowledgements = new CallBatcher<>(take -> submit(() -> leases.acknowledge(take.get())));
    }

    /** Returns why delayed and half messages are refused, or null if they are accepted. */
    public @Nullable String pendingLimitRefusal() {
        return limit.refusal();
    }

    /**
     * Stores a send to a topic with de-duplication. A refusal fails the future with {@link
     * DeduplicatedSend.RefusedException}.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // the inner future is what is returned
    public CompletableFuture<DeduplicatedSend.Receipt> storeDeduplicated(DeduplicatedSend send) {
        return appendDeduplicated(send).thenCompose(durable -> durable);
    }

    /** Like {@link #storeDeduplicated}. The outer future completes as soon as the send has its place in the log. */
    @SuppressWarnings("FutureReturnValueIgnored") // the inner future is part of the result
    public CompletableFuture<CompletableFuture<DeduplicatedSend.Receipt>> appendDeduplicated(DeduplicatedSend send) {
        return duplicateFilter
                .prepareLookup(send.topic(), send.messages())
                .thenCompose(ready -> executor.submit(() -> deliveryWriter.runLocked(() -> deduplicator.store(send))));
    }

    /** See {@link DuplicateFilter}. */
    public DuplicateFilter.BatchCheck newDuplicateCheck() {
        return duplicateFilter.newBatchCheck();
    }

    /**
     * Schedules a retry of a failed message, or dead-letters it. The result is false if there is no message at this
     * position.
     */
    public CompletableFuture<Boolean> sendBack(GroupConfig group, long position, int level, int maxRetries) {
        return submit(() -> retries.sendBack(group, position, level, maxRetries));
    }

    /** Stores the message as a dead letter of the group, and returns its location. */
    public CompletableFuture<DeliveryWriter.Location> sendToDeadLetters(String group, MessageDraft message) {
        return submit(() -> retries.deadLetter(group, message));
    }

    /** Dead-letters or forwards the messages that a read skipped. An existing dead letter is not added again. */
    public CompletableFuture<Void> handleSkipped(String group, List<SkippedMessage> messages) {
        return submit(() -> deadLetters.addAll(group, messages));
    }

    /** Cancels a timer message. The result is false if it is unknown or has been delivered. */
    public CompletableFuture<Boolean> recall(String topic, String id, long timerOutMillis) {
        return submit(() -> recalls.recall(topic, id, timerOutMillis));
    }

    /**
     * Lists pending records; see {@link PendingAdmin#list}. {@code mapper} runs on the delivery thread, and must not
     * keep the record.
     */
    public <T> CompletableFuture<PendingAdmin.Page<T>> listPending(
            int kind, long fromOffset, int max, Function<RecordView, @Nullable T> mapper) {
        return submit(() -> CompletableFuture.completedFuture(pendingAdmin.list(kind, fromOffset, max, mapper)));
    }

    /** Cancels the timers with this message id, and returns how many there were. */
    public CompletableFuture<Integer> cancelTimers(String id) {
        return submit(() -> pendingAdmin.cancelTimers(id));
    }

    /**
     * Resends a dead letter to its group, or to its original topic. The result is false if it is gone or was already
     * resent.
     */
    public CompletableFuture<Boolean> resend(String group, long offset, boolean toTopic) {
        return submit(() -> resends.resend(group, offset, toTopic));
    }

    public CompletableFuture<Boolean> wasResent(String group, RecordView letter) {
        return submit(() -> CompletableFuture.completedFuture(resends.wasResent(group, letter)));
    }

    public void setProducers(TransactionManager.Producers producers) {
        transactions.setProducers(producers);
    }

    /** Commits or rolls back a half message. The result is false if it is unknown or already decided. */
    public CompletableFuture<Boolean> endTransaction(TransactionManager.EndRequest end) {
        return submit(() -> transactions.end(end));
    }

    public CompletableFuture<Boolean> decideTransaction(String id, boolean commit) {
        return submit(() -> transactions.decide(id, commit));
    }

    public CompletableFuture<List<TransactionManager.OpenTransaction>> openTransactions(long fromOffset, int max) {
        return submit(() -> CompletableFuture.completedFuture(transactions.list(fromOffset, max)));
    }

    public CompletableFuture<PopResult> pop(PopQuery query) {
        return pop(query, ResponseBudget.UNLIMITED);
    }

    public CompletableFuture<PopResult> pop(PopQuery query, ResponseBudget budget) {
        return submit(() -> pops.pop(query, budget));
    }

    public boolean hasUnreadRetries(String group, String retryTopic) {
        return retryMover.hasUnread(group, retryTopic);
    }

    /** Moves some of the group's unread POP retries for this topic to its pull retry topic. */
    public CompletableFuture<Void> moveRetriesToPull(String group, String topic) {
        return submit(() -> {
            retryMover.toPull(group, topic);
            return DeliveryWriter.done();
        });
    }

    /** Moves some of the group's unread pull retries to its POP retry topics. */
    public CompletableFuture<Void> moveRetriesToPop(String group) {
        return submit(() -> {
            retryMover.toPop(group);
            return DeliveryWriter.done();
        });
    }

    /**
     * See {@link ConsumerOffsets#reset}. It takes the delivery lock, so that it cannot happen in the middle of a pop.
     */
    public CompletableFuture<Void> resetOffsets(Topic topic, Map<OffsetKey, Long> targets, boolean hadConsumers) {
        return submit(() -> offsets.reset(topic, targets, hadConsumers, time.epochMillis()));
    }

    public CompletableFuture<Void> acknowledge(List<Lease> acked, boolean ordered) {
        return ordered ? submit(() -> orderedPops.acknowledge(acked)) : acknowledgements.add(acked);
    }

    /** The new pop time and deadline of an extended lease. */
    public record Extended(long popTimeMillis, long untilMillis) {}

    /** Keeps a message invisible for this long from now. The result is empty if its lease has ended. */
    public CompletableFuture<Optional<Extended>> extend(
            Lease lease, long invisibleMillis, boolean ordered, boolean counts) {
        return submit(() -> {
            long nowMillis = time.epochMillis();
            return (ordered
                            ? orderedPops.extend(lease, nowMillis + invisibleMillis)
                            : leases.extend(lease, nowMillis, invisibleMillis, counts))
                    .thenApply(open -> open
                            ? Optional.of(new Extended(
                                    ordered ? lease.popTimeMillis() : nowMillis, nowMillis + invisibleMillis))
                            : Optional.empty());
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the inner future is what is returned
    private <T> CompletableFuture<T> submit(BlockingExecutor.Call<CompletableFuture<T>> work) {
        return executor.submit(() -> deliveryWriter.runLocked(work)).thenCompose(outcome -> outcome);
    }
}
