package io.keelmq.store.internal.delivery;

import static java.util.Objects.requireNonNullElse;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.message.internal.RecordWriter;
import io.keelmq.message.internal.SysFlag;
import io.keelmq.store.internal.config.DeliveryPolicy;
import io.keelmq.store.internal.pending.PendingIndex;
import io.keelmq.store.internal.read.TimeToLive;
import io.keelmq.store.internal.state.DeliveryState;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TransactionCheck;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits and rolls back half messages, and asks producers about those that stay undecided. Callers hold the delivery
 * lock.
 */
public final class TransactionManager {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionManager.class);
    private static final long MAX_OFFLINE_PAUSE_MILLIS = TimeUnit.MINUTES.toMillis(10);

    /** Finds connected producers. Thread-safe. */
    public interface Producers {
        /**
         * Returns a function that sends a half message to a producer of the group for a check, or null if none is
         * connected.
         */
        @Nullable
        Consumer<byte[]> find(String group, String topic);
    }

    /**
     * A producer's commit or rollback of a half message.
     *
     * @param position the CommitLog offset at which it was first stored
     * @param offset its queue offset, which changes when retention copies the message; it is then found by id
     * @param mayDecide whether the producer has permission for the message's topic
     */
    public record EndRequest(
            String group, long position, long offset, String id, boolean commit, Predicate<String> mayDecide) {}

    /** An undecided half message. {@code givenUp} is set once all of its checks are used up. */
    public record OpenTransaction(
            long offset, String id, String topic, String group, long bornTimeMillis, int checks, boolean givenUp) {}

    private final DeliveryWriter deliveryWriter;
    private final PendingReader pendingReader;
    private final PendingIndex pendingIndex;
    private final DeliveryState state;
    private final DeliveryPolicy policy;
    private final MessageDraft message = new MessageDraft();
    private volatile Producers producers = (group, topic) -> null;

    public TransactionManager(
            DeliveryWriter deliveryWriter,
            PendingReader pendingReader,
            PendingIndex pendingIndex,
            DeliveryState state,
            DeliveryPolicy policy) {
        this.deliveryWriter = deliveryWriter;
        this.pendingReader = pendingReader;
        this.pendingIndex = pendingIndex;
        this.state = state;
        this.policy = policy;
    }

    void setProducers(Producers value) {
        producers = value;
    }

    /** The result is whether this request decided the transaction. */
    CompletableFuture<Boolean> end(EndRequest end) throws IOException {
        return write(decide(find(end), end.commit()));
    }

    /**
     * Applies many requests, with few writes. The result says for each request, by identity, whether it decided its
     * transaction. It lacks the requests that failed, which have changed nothing.
     */
    CompletableFuture<Map<EndRequest, Boolean>> endAll(List<EndRequest> ends) throws IOException {
        IdentityHashMap<EndRequest, Boolean> results = new IdentityHashMap<>(ends.size());
        Set<Long> decidedIds = new HashSet<>();
        List<CompletableFuture<Void>> writes = new ArrayList<>();
        for (EndRequest end : ends) {
            try {
                RecordView half = find(end);
                boolean isFirst = half != null && !decidedIds.contains(PendingRecord.idOf(half));
                results.put(end, isFirst && decide(half, end.commit()));
                if (half != null) {
                    decidedIds.add(PendingRecord.idOf(half));
                }
            } catch (IOException e) {
                LOG.debug("A decision failed, and is tried again without the others", e);
            }
            if (deliveryWriter.isLarge()) {
                writes.add(deliveryWriter.write().durable());
            }
        }
        writes.add(deliveryWriter.write().durable());
        return CompletableFuture.allOf(writes.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> results);
    }

    /** Returns the open half message that the request names, or null. */
    private @Nullable RecordView find(EndRequest end) throws IOException {
        Predicate<RecordView> meant = half -> PendingRecord.originalPositionOf(half) == end.position()
                && end.group().equals(half.properties().value(MessageProperties.PRODUCER_GROUP))
                && (end.id().isEmpty() || end.id().equals(half.properties().value(PropertyName.UNIQ_KEY)))
                && end.mayDecide().test(PendingRecord.topicOf(half));
        long pendingId = PendingRecord.id(PendingRecord.TRANSACTIONS, PendingRecord.offsetOf(end.offset()));
        RecordView half = pendingReader.isOpen(pendingId) ? pendingReader.read(pendingId) : null;
        return half != null && meant.test(half) ? half : find(end.id(), meant);
    }

    private @Nullable RecordView find(String id, Predicate<RecordView> test) throws IOException {
        long pendingId = pendingReader.findOpen(PendingRecord.TRANSACTIONS, id, test);
        return pendingId == RecordLink.NO_PENDING_ID ? null : pendingReader.read(pendingId);
    }

    /** Commits or rolls back a transaction for an operator. */
    CompletableFuture<Boolean> decide(String id, boolean commit) throws IOException {
        return write(decide(find(id, half -> true), commit));
    }

    private CompletableFuture<Boolean> write(boolean decided) throws IOException {
        return deliveryWriter.write().durable().thenApply(done -> decided);
    }

    /** Adds the record of the decision to the next write. Returns false if there is no half message. */
    private boolean decide(@Nullable RecordView half, boolean commit) throws IOException {
        if (half == null) {
            return false;
        }
        long pendingId = PendingRecord.idOf(half);
        Topic destination = pendingReader.destinationOf(half);
        if (commit && destination != null) {
            PendingRecord.clearPending(message.copyFrom(half).link(RecordLink.settling(pendingId)));
            message.sysFlag(message.sysFlag() | SysFlag.TRANSACTION_COMMITTED)
                    .properties()
                    .put(MessageProperties.TRANSACTION_ID, idOf(half));
            addCheckCountTo(message, half);
            TimeToLive.mark(message);
            if (!deliveryWriter.add(destination, PendingReader.queueIdIn(destination, half), message)) {
                throw new IOException("the half message is too large to be stored again");
            }
        } else {
            deliveryWriter.add(new StateChange.Settle(pendingId));
            deliveryWriter.matchDurabilityOf(destination);
        }
        return true;
    }

    private static String idOf(RecordView half) {
        return requireNonNullElse(half.properties().value(PropertyName.UNIQ_KEY), "");
    }

    private static String groupOf(RecordView half) {
        return requireNonNullElse(half.properties().value(MessageProperties.PRODUCER_GROUP), "");
    }

    private TransactionCheck lastCheckOf(RecordView half) {
        TransactionCheck last = state.lastCheckOf(half);
        return last != null
                ? last
                : new TransactionCheck(
                        half.position(),
                        (int) half.properties().number(MessageProperties.TRANSACTION_CHECKS, 0),
                        PendingRecord.dueOf(half));
    }

    /** Puts the number of checks so far into a copy of the half message, and returns when the next is due. */
    long addChecksTo(MessageDraft copy, RecordView half) {
        addCheckCountTo(copy, half);
        return lastCheckOf(half).dueMillis();
    }

    /** Without a check since the half message was stored, the copy has the right count already. */
    private void addCheckCountTo(MessageDraft copy, RecordView half) {
        TransactionCheck last = state.lastCheckOf(half);
        if (last != null && last.count() > 0) {
            copy.properties().put(MessageProperties.TRANSACTION_CHECKS, last.count());
        }
    }

    /**
     * Records a check without copying the half message, and adds the actions to run after the write. Returns false if
     * the message is too large to send to its producer.
     */
    boolean checkBack(RecordView half, Topic destination, long nowMillis, List<Runnable> then) {
        TransactionCheck last = lastCheckOf(half);
        if (last.dueMillis() > nowMillis) { // after a restart the timer knows only the record's own due time
            postpone(half, last.dueMillis(), then);
            return true;
        }
        if (last.count() >= policy.maxChecks()) {
            long position = PendingRecord.originalPositionOf(half);
            then.add(() -> LOG.warn(
                    "The transaction at position {} in topic {} is undecided after all checks. It is kept; see bin/admin.sh transaction list",
                    position,
                    destination.name()));
            recordCheck(half, last.count(), PendingRecord.NEVER, then);
            return true;
        }
        long pauseMillis = policy.checkInterval().toMillis();
        Consumer<byte[]> producer = producers.find(groupOf(half), destination.name());
        if (producer == null) { // this is not counted or written, and the pause grows with the message's age
            long ageMillis = nowMillis - half.bornTimeMillis();
            postpone(half, nowMillis + Math.max(pauseMillis, Math.min(ageMillis / 10, MAX_OFFLINE_PAUSE_MILLIS)), then);
            return true;
        }
        message.copyFrom(half).properties().put(MessageProperties.TRANSACTION_CHECKS, last.count() + 1L);
        PendingRecord.setOriginalPosition(message, PendingRecord.originalPositionOf(half));
        if (!MessageProperties.dropOptionalToFit(message.properties(), RecordWriter.MAX_PROPERTIES_BYTES)) {
            return false;
        }
        byte[] checkRequest =
                RecordWriter.rewriteForClient(half, destination.name(), PendingRecord.queueIdOf(half), message);
        recordCheck(half, last.count() + 1, nowMillis + pauseMillis, then);
        then.add(() -> producer.accept(checkRequest));
        return true;
    }

    private void recordCheck(RecordView half, int count, long dueMillis, List<Runnable> then) {
        deliveryWriter.add(new StateChange.PutTransactionCheck(
                PendingRecord.idOf(half), new TransactionCheck(half.position(), count, dueMillis)));
        postpone(half, dueMillis, then);
    }

    private void postpone(RecordView half, long dueMillis, List<Runnable> then) {
        long pendingId = PendingRecord.idOf(half);
        int bytes = half.size();
        then.add(() -> pendingIndex.postpone(pendingId, dueMillis, bytes));
    }

    /** Lists undecided transactions from this offset on. One that retention copies meanwhile may be listed twice. */
    List<OpenTransaction> list(long fromOffset, int max) throws IOException {
        List<OpenTransaction> found = new ArrayList<>();
        for (long pendingId = pendingIndex.nextOpen(
                        PendingRecord.id(PendingRecord.TRANSACTIONS, PendingRecord.offsetOf(fromOffset)));
                pendingId != RecordLink.NO_PENDING_ID && found.size() < max;
                pendingId = pendingIndex.nextOpen(pendingId + 1)) {
            RecordView half = pendingReader.read(pendingId);
            if (half != null && pendingReader.destinationOf(half) != null) {
                TransactionCheck last = lastCheckOf(half);
                found.add(new OpenTransaction(
                        half.queueOffset(),
                        idOf(half),
                        PendingRecord.topicOf(half),
                        groupOf(half),
                        half.bornTimeMillis(),
                        last.count(),
                        last.dueMillis() == PendingRecord.NEVER));
            }
        }
        return found;
    }
}
