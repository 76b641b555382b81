package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.delivery.TransactionManager;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests the commits and rollbacks that arrive together. */
class TransactionBatchTest extends StoreTestBase {

    private final List<Runnable> submissions = new ArrayList<>();

    @BeforeEach
    void open() throws IOException {
        rig.open().store.metadata().putTopic(TopicConfig.of("orders", 1));
    }

    private DeduplicatedSend.Location storeHalf(String body) throws IOException {
        MessageDraft half = TestStore.draft(body);
        half.properties().put(MessageProperties.PRODUCER_GROUP, "shop");
        PendingRecord.makePending(half, "orders", 0, PendingRecord.NEVER);
        DeduplicatedSend send = new DeduplicatedSend(
                rig.store.metadata().topic("orders"), 0, PendingRecord.TRANSACTIONS, List.of(half));
        return rig.await(rig.store.delivery().storeDeduplicated(send))
                .locations()
                .get(0);
    }

    private CompletableFuture<Boolean> end(DeduplicatedSend.Location half, boolean commit) {
        var request =
                new TransactionManager.EndRequest("shop", half.position(), half.offset(), "", commit, topic -> true);
        return rig.store.delivery().endTransaction(request, submissions::add);
    }

    @Test
    void onlyTheFirstDecisionOnATransactionCounts() throws IOException {
        DeduplicatedSend.Location a = storeHalf("a");
        DeduplicatedSend.Location b = storeHalf("b");
        DeduplicatedSend.Location c = storeHalf("c");

        List<CompletableFuture<Boolean>> results =
                List.of(end(c, true), end(c, true), end(b, false), end(b, true), end(a, true), end(a, false));
        assertThat(submissions).hasSize(1).allSatisfy(Runnable::run);

        assertThat(results).map(result -> result.getNow(null)).containsExactly(true, false, true, false, true, false);
        assertThat(rig.consume("orders", 0, null)).map(TestStore.Sent::body).containsExactly("c", "a");
        assertThat(rig.store.monitor().pendingCount(PendingRecord.TRANSACTIONS)).isZero();
    }

    @Test
    void noDecisionOfABatchSucceedsIfItsWriteFails() throws IOException {
        List<CompletableFuture<Boolean>> results = List.of(end(storeHalf("a"), true), end(storeHalf("b"), true));

        rig.faults.full = true;
        submissions.forEach(Runnable::run);

        assertThat(results).allMatch(CompletableFuture::isCompletedExceptionally);
        assertThat(rig.store.monitor().pendingCount(PendingRecord.TRANSACTIONS)).isEqualTo(2);
    }
}
