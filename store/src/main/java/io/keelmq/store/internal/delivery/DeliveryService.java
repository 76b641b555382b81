package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.read.BlockingExecutor;
import io.keelmq.store.internal.read.SkippedMessage;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.Topic;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the service asks of delivery. Any thread; no method blocks. The calls take effect in the order in which they were
 * made, but for one that must wait for a repair. A future completes when the outcome is as durable as the topic's messages.
 */
public final class DeliveryService {
    private final DeliveryParts parts;
    private final BlockingExecutor queue;

    public DeliveryService(DeliveryParts parts, BlockingExecutor queue) {
        this.parts = parts;
        this.queue = queue;
    }

    /** Why no more delayed or half messages are taken; null if they are. */
    public @Nullable String pendingLimitRefusal() {
        return parts.limit.refusal();
    }

    /** For a topic with de-duplication. It fails with {@link DeduplicatedSend.RefusedException} as an append would refuse. */
    public CompletableFuture<DeduplicatedSend.Receipt> storeDeduplicated(DeduplicatedSend send) {
        return decide(() -> parts.deduplicator.store(send));
    }

    /** False if no message lies at this position. */
    public CompletableFuture<Boolean> sendBack(GroupConfig group, long position, int level, int maxRetries) {
        return decide(() -> parts.retries.sendBack(group, position, level, maxRetries));
    }

    /** Makes the message a dead letter, and tells where that lies. */
    public CompletableFuture<DeliveryWriter.Location> sendToDeadLetters(String group, MessageDraft message) {
        return decide(() -> parts.retries.giveUp(group, message));
    }

    /** See {@link SkippedMessage}. A message that is among the group's dead letters already is not added again. */
    public CompletableFuture<Void> handleSkipped(String group, List<SkippedMessage> messages) {
        return decide(() -> parts.deadLetters.addAll(group, messages));
    }

    /** False if the message is unknown, or has been delivered. */
    public CompletableFuture<Boolean> recall(String topic, String id, long timerOutMillis) {
        return decide(() -> parts.recalls.recall(topic, id, timerOutMillis));
    }

    /** See {@link PendingAdmin#list}. {@code mapper} runs on the deciding thread, and must not keep the record. */
    public <T> CompletableFuture<PendingAdmin.Page<T>> listPending(
            int kind, long fromOffset, int max, Function<RecordView, @Nullable T> mapper) {
        return decide(() -> CompletableFuture.completedFuture(parts.pendingAdmin.list(kind, fromOffset, max, mapper)));
    }

    /** Tells how many timers had this id. */
    public CompletableFuture<Integer> cancelTimers(String id) {
        return decide(() -> parts.pendingAdmin.cancelTimers(id));
    }

    /** Gives a dead letter to its group again, or to all who read its topic. False if it is gone, or was resent before. */
    public CompletableFuture<Boolean> resend(String group, long offset, boolean toTopic) {
        return decide(() -> parts.resends.resend(group, offset, toTopic));
    }

    public CompletableFuture<Boolean> wasResent(String group, RecordView letter) {
        return decide(() -> CompletableFuture.completedFuture(parts.resends.wasResent(group, letter)));
    }

    public void setProducers(TransactionManager.Producers producers) {
        parts.transactions.askThrough(producers);
    }

    /** False if the transaction is unknown, or was decided before. */
    public CompletableFuture<Boolean> endTransaction(TransactionManager.EndRequest end) {
        return decide(() -> parts.transactions.end(end));
    }

    public CompletableFuture<Boolean> decideTransaction(String id, boolean commit) {
        return decide(() -> parts.transactions.decide(id, commit));
    }

    public CompletableFuture<List<TransactionManager.OpenTransaction>> openTransactions(long fromOffset, int max) {
        return decide(() -> CompletableFuture.completedFuture(parts.transactions.list(fromOffset, max)));
    }

    public CompletableFuture<PopResult> pop(PopQuery query) {
        return pop(query, ResponseBudget.UNLIMITED);
    }

    public CompletableFuture<PopResult> pop(PopQuery query, ResponseBudget budget) {
        return decide(() -> parts.pops.pop(query, budget));
    }

    public boolean hasUnreadRetries(String group, String retryTopic) {
        return parts.retryMover.hasUnread(group, retryTopic);
    }

    /** Moves some of the group's unread POP retries for this topic to its pull retry topic. */
    public CompletableFuture<Void> moveRetriesToPull(String group, String topic) {
        return decide(() -> {
            parts.retryMover.toPull(group, topic);
            return DeliveryWriter.done();
        });
    }

    /** Moves some of the group's unread pull retries to its POP retry topics. */
    public CompletableFuture<Void> moveRetriesToPop(String group) {
        return decide(() -> {
            parts.retryMover.toPop(group);
            return DeliveryWriter.done();
        });
    }

    /** See {@link ConsumerOffsets#reset}. It is a decision so that it cannot fall into the middle of a pop. */
    public CompletableFuture<Void> resetOffsets(Topic topic, Map<OffsetKey, Long> targets, boolean hadConsumers) {
        return decide(() -> parts.offsets.reset(topic, targets, hadConsumers, parts.time.epochMillis()));
    }

    public CompletableFuture<Void> acknowledge(List<Lease> leases, boolean ordered) {
        return decide(() -> ordered ? parts.orderedPops.acknowledge(leases) : parts.leases.acknowledge(leases));
    }

    /** A lease as it is after a change. */
    public record Extended(long popTimeMillis, long untilMillis) {}

    /** Keeps a message invisible for this long from now; empty if its lease has ended. */
    public CompletableFuture<Optional<Extended>> extend(
            Lease lease, long invisibleMillis, boolean ordered, boolean counts) {
        return decide(() -> {
            long nowMillis = parts.time.epochMillis();
            return (ordered
                            ? parts.orderedPops.extend(lease, nowMillis + invisibleMillis)
                            : parts.leases.extend(lease, nowMillis, invisibleMillis, counts))
                    .thenApply(open -> open
                            ? Optional.of(new Extended(
                                    ordered ? lease.popTimeMillis() : nowMillis, nowMillis + invisibleMillis))
                            : Optional.empty());
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the inner future is what is returned
    private <T> CompletableFuture<T> decide(BlockingExecutor.Call<CompletableFuture<T>> work) {
        return queue.submit(() -> parts.deliveryWriter.runLocked(work)).thenCompose(outcome -> outcome);
    }
}
