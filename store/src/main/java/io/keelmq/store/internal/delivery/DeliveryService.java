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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Offers the broker POP, acknowledgements, retries, dead letters, transactions, recalls and de-duplicated sends.
 * Thread-safe, and no method blocks.
 *
 * <p>One thread runs the calls in the order in which they were made, unless one has to wait for a repair. Acknowledgements
 * and transaction decisions are gathered into batches. Calls that read many messages, such as pops, run on other threads, so
 * that a slow disk does not hold up the rest. A future completes when the result is as durable as the topic's messages.
 */
public final class DeliveryService {
    /**
     * The threads that the calls run on.
     *
     * @param decisions has one thread, which holds the delivery lock for a whole call
     * @param pops each has one thread, and a group's pops of a topic always use the same, so that they never read the same
     *     messages
     * @param lookups find and list pending records
     */
    public record Executors(BlockingExecutor decisions, List<BlockingExecutor> pops, BlockingExecutor lookups) {}

    private final Executors executors;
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
    private final LeaseRecords leaseRecords;
    private final RetryTopicMover retryMover;
    private final ConsumerOffsets offsets;
    private final Time time;
    private final CallBatcher<Lease, Void> acknowledgements;
    private final CallBatcher<TransactionManager.EndRequest, Map<TransactionManager.EndRequest, Boolean>> decisions;

    public DeliveryService(
            Executors executors,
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
            LeaseRecords leaseRecords,
            RetryTopicMover retryMover,
            ConsumerOffsets offsets,
            Time time) {
        this.executors = executors;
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
        this.leaseRecords = leaseRecords;
        this.retryMover = retryMover;
        this.offsets = offsets;
        this.time = time;
        acknowledgements = new CallBatcher<>(this::acknowledgeShared);
        decisions = new CallBatcher<>(take -> submit(() -> transactions.endAll(take.get())));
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
                .thenCompose(ready ->
                        executors.decisions().submit(() -> deliveryWriter.runLocked(() -> deduplicator.store(send))));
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
     * Lists pending records; see {@link PendingAdmin#list}. {@code mapper} runs on another thread, and must not
     * keep the record.
     */
    public <T> CompletableFuture<PendingAdmin.Page<T>> listPending(
            int kind, long fromOffset, int max, Function<RecordView, @Nullable T> mapper) {
        return executors.lookups().submit(() -> pendingAdmin.list(kind, fromOffset, max, mapper));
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
        return endTransaction(end, Runnable::run);
    }

    /** Like {@link #endTransaction}. The decisions that arrive until {@code submitter} runs its task share one write. */
    public CompletableFuture<Boolean> endTransaction(TransactionManager.EndRequest end, Executor submitter) {
        return decisions.add(List.of(end), submitter).thenCompose(results -> {
            Boolean decided = results.get(end);
            // A request that failed is run again alone, which repairs the damage or reports the error.
            return decided != null ? CompletableFuture.completedFuture(decided) : submit(() -> transactions.end(end));
        });
    }

    public CompletableFuture<Boolean> decideTransaction(String id, boolean commit) {
        decisions.submitNow();
        return submit(() -> transactions.decide(id, commit));
    }

    public CompletableFuture<List<TransactionManager.OpenTransaction>> openTransactions(long fromOffset, int max) {
        decisions.submitNow();
        return submit(() -> CompletableFuture.completedFuture(transactions.list(fromOffset, max)));
    }

    public CompletableFuture<PopResult> pop(PopQuery query) {
        return pop(query, ResponseBudget.UNLIMITED);
    }

    public CompletableFuture<PopResult> pop(PopQuery query, ResponseBudget budget) {
        int thread = Math.floorMod(
                Objects.hash(query.group(), query.topic()), executors.pops().size());
        return submit(executors.pops().get(thread), () -> pops.pop(query, budget));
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
     * See {@link ConsumerOffsets#reset}. It takes the delivery lock, under which a pop checks that the offset is still the one it read from.
     */
    public CompletableFuture<Void> resetOffsets(Topic topic, Map<OffsetKey, Long> targets, boolean hadConsumers) {
        return submit(() -> offsets.reset(topic, targets, hadConsumers, time.epochMillis()));
    }

    public CompletableFuture<Void> acknowledge(List<Lease> acked, boolean ordered) {
        return acknowledge(acked, ordered, Runnable::run);
    }

    /** The acknowledgements of shared pops that arrive until {@code submitter} runs its task share one write. */
    public CompletableFuture<Void> acknowledge(List<Lease> acked, boolean ordered, Executor submitter) {
        return ordered ? submit(() -> orderedPops.acknowledge(acked)) : acknowledgements.add(acked, submitter);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the inner future is part of the result
    private CompletableFuture<Void> acknowledgeShared(Supplier<List<Lease>> acked) {
        List<Lease> mayHaveRecords = new ArrayList<>();
        // The look-up does not wait for the flush of the others, during which its leases could expire.
        return executors
                .decisions()
                .submit(() -> deliveryWriter.runLocked(() -> leases.acknowledge(acked.get(), mayHaveRecords::add)))
                .thenCompose(durable -> mayHaveRecords.isEmpty()
                        ? durable
                        : CompletableFuture.allOf(
                                durable, submit(executors.lookups(), () -> leaseRecords.acknowledge(mayHaveRecords))));
    }

    /** The new pop time and deadline of an extended lease. */
    public record Extended(long popTimeMillis, long untilMillis) {

        static Extended fromNow(Time time, long invisibleMillis) {
            long nowMillis = time.epochMillis();
            return new Extended(nowMillis, nowMillis + invisibleMillis);
        }

        Optional<Extended> onlyIf(boolean wasOpen) {
            return wasOpen ? Optional.of(this) : Optional.empty();
        }
    }

    /** Keeps a message invisible for this long from now. The result is empty if its lease has ended. */
    public CompletableFuture<Optional<Extended>> extend(
            Lease lease, long invisibleMillis, boolean ordered, boolean counts) {
        if (ordered) {
            return submit(() -> {
                Extended next = new Extended(lease.popTimeMillis(), time.epochMillis() + invisibleMillis);
                return orderedPops.extend(lease, next.untilMillis()).thenApply(open -> next.onlyIf(open));
            });
        }
        acknowledgements.submitNow();
        return submit(() -> {
                    Extended next = Extended.fromNow(time, invisibleMillis);
                    return leases.extend(lease, next, counts).thenApply(next::onlyIf);
                })
                .thenCompose(extended -> extended.isPresent()
                        ? CompletableFuture.completedFuture(extended)
                        : submit(executors.lookups(), () -> {
                            Extended next = Extended.fromNow(time, invisibleMillis);
                            return leaseRecords.extend(lease, next, counts).thenApply(next::onlyIf);
                        }));
    }

    /** Runs the work on the decision thread, under the delivery lock. */
    private <T> CompletableFuture<T> submit(BlockingExecutor.Call<CompletableFuture<T>> work) {
        return submit(executors.decisions(), () -> deliveryWriter.runLocked(work));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the inner future is what is returned
    private static <T> CompletableFuture<T> submit(
            BlockingExecutor executor, BlockingExecutor.Call<CompletableFuture<T>> work) {
        return executor.submit(work).thenCompose(outcome -> outcome);
    }
}
