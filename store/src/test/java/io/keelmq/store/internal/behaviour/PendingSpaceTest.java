package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.config.RetentionPolicy;
import io.keelmq.store.internal.delivery.DeduplicatedSend;
import io.keelmq.store.internal.delivery.PopQuery;
import io.keelmq.store.internal.delivery.PopResult;
import io.keelmq.store.internal.delivery.TransactionManager;
import io.keelmq.store.internal.read.ReadFilter;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests how much log space delayed, half and popped messages use, and how they count towards {@code maxLogBytes}. */
class PendingSpaceTest extends StoreTestBase {
    private static final long LIMIT = 4L * TestStore.LOG_FILE_BYTES;
    private static final int BODY_BYTES = 6000;
    private static final long HOUR = Duration.ofHours(1).toMillis();

    private static RetentionPolicy limitedTo(long bytes) {
        return new RetentionPolicy(
                Duration.ofDays(999), Set.of(), ZoneOffset.UTC, bytes, 100, 100, Duration.ofSeconds(10));
    }

    @BeforeEach
    void open() throws IOException {
        rig.settings = config -> config.with(limitedTo(LIMIT));
        rig.open();
        rig.store.metadata().putTopic(TopicConfig.of("orders", 1));
        rig.store.metadata().putTopic(TopicConfig.of("audit", 1));
    }

    private <T> T done(CompletableFuture<T> future) throws IOException {
        rig.run(StoreTask.FLUSH, StoreTask.DISPATCH);
        return rig.await(future);
    }

    private void store(int kind, String id, int bodyBytes) throws IOException {
        MessageDraft message = new MessageDraft().born(rig.nowMillis, Host.NONE).body(new byte[bodyBytes]);
        message.properties().put("UNIQ_KEY", id).put(MessageProperties.PRODUCER_GROUP, "shop");
        if (kind != DeduplicatedSend.NOT_PENDING) {
            PendingRecord.makePending(message, "orders", 0, rig.nowMillis + HOUR);
        }
        done(rig.store
                .delivery()
                .storeDeduplicated(
                        new DeduplicatedSend(rig.store.metadata().topic("orders"), 0, kind, List.of(message))));
    }

    private List<PopResult.Message> pop() throws IOException {
        return done(rig.store
                        .delivery()
                        .pop(new PopQuery("billing", "orders", 0, 32, 1 << 20, HOUR, true, false, "", ReadFilter.ALL)))
                .parts()
                .stream()
                .flatMap(part -> part.messages().stream())
                .toList();
    }

    /** Returns how much the broker has written. */
    private long idle(int rounds, long millisEach) throws IOException {
        long before = rig.store.monitor().log().written();
        for (int i = 0; i < rounds; i++) {
            rig.nowMillis += millisEach;
            rig.run(StoreTask.FIRE_TIMERS, StoreTask.EXPIRE, StoreTask.DELETE_FILE);
        }
        return rig.store.monitor().log().written() - before;
    }

    /** Also sends one message to another topic. Returns how many messages are leased. */
    private int leaseTwiceTheLimit() throws IOException {
        int messages = (int) (2 * LIMIT / BODY_BYTES);
        for (int i = 0; i < messages; i++) {
            store(DeduplicatedSend.NOT_PENDING, "m" + i, BODY_BYTES);
            assertThat(pop()).hasSize(1);
            idle(1, 0);
        }
        rig.send("audit", 0);
        return messages;
    }

    @Test
    void leasesInFlightTakeNoRoomFromTimers() throws IOException {
        int messages = 640; // a pending record for each would take more than half of the limit
        for (int i = 0; i < messages; i++) {
            rig.send("orders", 0);
        }
        for (int i = 0; i < messages / 32; i++) {
            assertThat(pop()).hasSize(32);
        }

        assertThat(rig.store.monitor().pendingCount(PendingRecord.LEASES)).isEqualTo(messages);
        assertThat(rig.store.delivery().pendingLimitRefusal()).isNull();
    }

    @Test
    void leasesBeyondTheLimitAreNotCopiedWithoutEndAndPushOutNothing() throws IOException {
        int messages = leaseTwiceTheLimit();
        idle(20, 0);
        assertThat(idle(20, 0)).isZero();

        rig.kill();
        rig.keepOnlyTheLog();
        rig.open().send("audit", 0);
        assertThat(idle(20, 0)).isLessThan(LIMIT);
        assertThat(idle(20, 0)).isZero();

        assertThat(rig.consume("audit", 0, null)).hasSize(2);
        StoreMonitor.LogPositions log = rig.store.monitor().log();
        assertThat(log.written() - log.start()).isLessThan(4 * LIMIT);
        rig.nowMillis += HOUR;
        rig.run(StoreTask.FIRE_TIMERS, StoreTask.FLUSH, StoreTask.DISPATCH);
        assertThat(pop().size() + pop().size()).isEqualTo(messages);
    }

    @Test
    void theRetriesOfLeasesBeyondTheLimitPushOutNothing() throws IOException {
        int messages = leaseTwiceTheLimit();

        for (int attempt = 0; attempt < 2; attempt++) {
            idle(1, HOUR);
            rig.kill();
            rig.open();
            idle(20, 0);
            assertThat(idle(20, 0)).isZero();
            assertThat(pop().size() + pop().size()).isEqualTo(messages);
        }

        assertThat(rig.consume("audit", 0, null)).hasSize(1);
    }

    @Test
    void transactionChecksDoNotCopyTheMessageAndTheirCountIsKept() throws IOException {
        store(PendingRecord.TRANSACTIONS, "abandoned", BODY_BYTES);
        assertThat(idle(10, HOUR)).as("with no producer").isZero();

        List<byte[]> checkRequests = new ArrayList<>();
        rig.store.delivery().setProducers((group, topic) -> checkRequests::add);
        assertThat(idle(5, HOUR)).isLessThan(BODY_BYTES / 2);
        assertThat(checkRequests)
                .hasSize(5)
                .allMatch(half -> RecordView.of(half).bodyBytes() == BODY_BYTES);

        rig.kill();
        rig.keepOnlyTheLog();
        rig.open().store.delivery().setProducers((group, topic) -> checkRequests::add);
        for (int i = 0; i < 2 * LIMIT / BODY_BYTES; i++) {
            store(DeduplicatedSend.NOT_PENDING, "m" + i, BODY_BYTES);
            idle(1, 0);
        }
        assertThat(rig.store.monitor().log().start()).isPositive();
        assertThat(checkRequests).as("the next check is not due").hasSize(5);
        assertThat(done(rig.store.delivery().openTransactions(0, 9)))
                .singleElement()
                .returns(5, TransactionManager.OpenTransaction::checks);
    }

    @Test
    void decidedTransactionsDoNotCount() throws IOException {
        for (int i = 0; i < 5; i++) {
            store(PendingRecord.TRANSACTIONS, "open" + i, BODY_BYTES);
        }
        for (int i = 0; i < 40; i++) {
            store(PendingRecord.TRANSACTIONS, "decided" + i, BODY_BYTES);
            assertThat(done(rig.store.delivery().decideTransaction("decided" + i, i % 2 == 0)))
                    .isTrue();
            assertThat(rig.store.delivery().pendingLimitRefusal()).isNull();
        }
    }

    @Test
    void theLimitCountsCheckedHalfMessagesAndFollowsALiveChange() throws IOException {
        for (int i = 0; i < 12; i++) {
            store(PendingRecord.TRANSACTIONS, "open" + i, BODY_BYTES);
        }
        for (int i = 0; i < 60; i++) { // so the estimate after their decisions is too low
            store(PendingRecord.TRANSACTIONS, "small" + i, 1);
            assertThat(done(rig.store.delivery().decideTransaction("small" + i, false)))
                    .isTrue();
        }
        idle(2, HOUR);
        assertThat(rig.store.delivery().pendingLimitRefusal()).contains("maxLogBytes");

        rig.store.monitor().retention().set(limitedTo(2 * LIMIT));

        assertThat(rig.store.delivery().pendingLimitRefusal()).isNull();
    }

    @Test
    void theTimersOfADeletedTopicStopCounting() throws IOException {
        for (int i = 0; i < 12; i++) {
            store(PendingRecord.TIMERS, "t" + i, BODY_BYTES);
        }
        assertThat(rig.store.delivery().pendingLimitRefusal()).contains("maxLogBytes");

        rig.store.metadata().deleteTopic("orders");
        idle(1, 0);

        assertThat(rig.store.delivery().pendingLimitRefusal()).isNull();
    }
}
