package io.keelmq.core.internal.transaction;

import io.keelmq.common.internal.users.Role;
import io.keelmq.core.internal.groups.ProducerRegistry;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.session.Session;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.delivery.TransactionManager;
import io.keelmq.store.internal.state.PendingRecord;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Commits and rolls back transactional messages, lists the open ones, and asks producers about them. Thread-safe. */
public final class TransactionService {
    private static final int PAGE_SIZE = 100;

    /** Identifies a half message, as its producer was told when it was stored or checked. */
    public record HalfMessageId(String producerGroup, String messageId, long commitLogOffset, long queueOffset) {}

    /** {@code checks} counts how often its producer was asked, and {@code givenUp} says that it is no longer asked. */
    public record OpenTransaction(
            String id, String topic, String group, long bornTimeMillis, int checks, boolean givenUp) {}

    /** {@code next} is where the following page starts, or -1 after the last page. */
    public record Page(List<OpenTransaction> transactions, long next) {}

    private final DeliveryService delivery;
    private final ProducerRegistry producers;

    public TransactionService(DeliveryService delivery, ProducerRegistry producers) {
        this.delivery = delivery;
        this.producers = producers;
        delivery.setProducers(this::checkerFor);
    }

    /** Applies a producer's decision. Completes with false if the transaction is unknown, or was decided before. */
    public CompletableFuture<Boolean> end(Session session, HalfMessageId half, boolean commit) {
        Principal principal = session.principal();
        // Only the store finds out the topic, so it asks for the permission, and the refusal is audited afterwards.
        AtomicReference<@Nullable String> forbiddenTopic = new AtomicReference<>();
        Predicate<String> mayDecide = topic -> {
            forbiddenTopic.set(principal.mayPublish(topic) ? null : topic);
            return forbiddenTopic.get() == null;
        };
        return delivery.endTransaction(
                        new TransactionManager.EndRequest(
                                half.producerGroup(),
                                half.commitLogOffset(),
                                half.queueOffset(),
                                half.messageId(),
                                commit,
                                mayDecide),
                        session.connection().loop()::afterWaitingRequests)
                .thenApply(ended -> {
                    Optional.ofNullable(forbiddenTopic.get()).ifPresent(principal::requirePublish);
                    return ended;
                });
    }

    /** Applies an operator's decision. Completes as {@link #end} does. */
    public CompletableFuture<Boolean> decide(Principal principal, String messageId, boolean commit) {
        principal.requireAdminAndAudit(Map.of("id", messageId, "commit", Boolean.toString(commit)));
        return delivery.decideTransaction(messageId, commit);
    }

    public CompletableFuture<Page> listOpen(Principal principal, long from) {
        principal.requireRole(Role.MONITOR);
        return delivery.openTransactions(from, PAGE_SIZE)
                .thenApply(open -> new Page(
                        open.stream()
                                .map(one -> new OpenTransaction(
                                        one.id(),
                                        one.topic(),
                                        one.group(),
                                        one.bornTimeMillis(),
                                        one.checks(),
                                        one.givenUp()))
                                .toList(),
                        open.size() < PAGE_SIZE ? -1 : open.get(PAGE_SIZE - 1).offset() + 1));
    }

    /** Null if no producer of the group is connected. */
    private @Nullable Consumer<byte[]> checkerFor(String producerGroup, String topic) {
        ClientConnection producer = producers.nextOf(producerGroup, topic);
        return producer == null
                ? null
                : half -> producer.checkTransaction(half, PendingRecord.originalPositionOf(RecordView.of(half)));
    }
}
