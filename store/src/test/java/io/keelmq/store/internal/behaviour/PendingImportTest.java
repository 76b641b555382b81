package io.keelmq.store.internal.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.message.internal.MessageDraft;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.append.AppendBatch;
import io.keelmq.store.internal.delivery.TransactionManager;
import io.keelmq.store.internal.state.Lease;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests importing RocketMQ's pending messages, from records and files in the form in which RocketMQ leaves them. */
class PendingImportTest extends StoreTestBase {
    private static final String DELAYED = "SCHEDULE_TOPIC_XXXX";
    private static final String TIMERS = "rmq_sys_wheel_timer";
    private static final String HALVES = "RMQ_SYS_TRANS_HALF_TOPIC";
    private static final String DECIDED = "RMQ_SYS_TRANS_OP_HALF_TOPIC";
    private static final String REVIVE = "rmq_sys_REVIVE_LOG_DefaultCluster";

    @BeforeEach
    void createTopics() throws IOException {
        rig.open();
        for (String topic : List.of("orders", DELAYED, TIMERS, HALVES, DECIDED, REVIVE)) {
            rig.store.metadata().putTopic(TopicConfig.of(topic, 18));
        }
    }

    private void put(String topic, int queueId, String body, String... properties) {
        MessageDraft message = new MessageDraft().body(body.replace('\'', '"').getBytes(UTF_8));
        message.properties()
                .put("UNIQ_KEY", body)
                .put("REAL_TOPIC", "orders")
                .put("REAL_QID", 0)
                .put("PGROUP", "shop");
        for (String property : properties) {
            message.properties().put(property.split("=", -1)[0], property.split("=", -1)[1]);
        }
        AppendBatch batch = rig.store.appender().newBatch();
        batch.begin(rig.store.metadata().topic(topic), queueId);
        batch.add(message);
        assertThat(rig.store.appender().append(batch)).isCompleted();
    }

    private void wheel(long firedBeforeMillis, long takenBefore) throws IOException {
        Files.createDirectories(rig.root.resolve("config"));
        Files.write(
                rig.root.resolve("config/timercheck"),
                ByteBuffer.allocate(56)
                        .putLong(firedBeforeMillis)
                        .putLong(0)
                        .putLong(takenBefore)
                        .putLong(takenBefore)
                        .array());
    }

    /**
     * Restarts twice, the second time with only the log, and returns everything delivered to the queue after this time.
     */
    private List<String> deliveredAfter(Duration time, String topic) throws IOException {
        rig.stop();
        rig.open().run(StoreTask.FIRE_TIMERS, StoreTask.FIRE_TIMERS);
        rig.kill();
        rig.keepOnlyTheLog();
        rig.nowMillis += time.toMillis();
        rig.open().run(StoreTask.FIRE_TIMERS, StoreTask.FIRE_TIMERS);
        return rig.consume(topic, 0, null).stream().map(TestStore.Sent::body).toList();
    }

    @Test
    void delayedMessagesAreDeliveredOnTimeUnlessRocketMqDeliveredThem() throws IOException {
        put(DELAYED, 0, "done");
        put(DELAYED, 0, "done but not noted");
        put(DELAYED, 0, "due");
        put(DELAYED, 4, "in a minute");
        put("orders", 0, "done but not noted");
        Files.createDirectories(rig.root.resolve("config"));
        Files.writeString(rig.root.resolve("config/delayOffset.json"), "{\"offsetTable\":{1:1,9:0}}");

        assertThat(deliveredAfter(Duration.ofSeconds(59), "orders")).containsExactly("done but not noted", "due");
        assertThat(deliveredAfter(Duration.ofSeconds(1), "orders"))
                .containsExactly("done but not noted", "due", "in a minute");
    }

    @Test
    void timersComeOnceUnlessTheyWereFiredOrRecalled() throws IOException {
        String later = "TIMER_OUT_MS=" + (rig.nowMillis + 5000);
        put(TIMERS, 0, "fired", "TIMER_OUT_MS=" + (rig.nowMillis - 5000));
        put(TIMERS, 0, "recalled", later);
        put(TIMERS, 0, "rolled", later);
        put(TIMERS, 0, "rolled", later, "TIMER_ROLL_TIMES=1");
        put(TIMERS, 0, "the recall", later, "TIMER_DEL_UNIQKEY=orders+recalled");
        put(TIMERS, 0, "not in the wheel yet", "TIMER_OUT_MS=" + (rig.nowMillis - 5000));
        wheel(rig.nowMillis, 5);

        assertThat(deliveredAfter(Duration.ofSeconds(5), "orders")).containsExactly("not in the wheel yet");
        assertThat(deliveredAfter(Duration.ofSeconds(1), "orders")).containsExactly("not in the wheel yet", "rolled");
    }

    @Test
    void onlyUndecidedHalfMessagesAreOpen() throws IOException {
        for (String id : List.of("passed", "rolled back", "committed but not noted", "open")) {
            put(HALVES, 0, id);
        }
        put(HALVES, 0, "open", "TRANSACTION_CHECK_TIMES=1");
        put(DECIDED, 0, "1,");
        put("orders", 0, "committed but not noted");
        rig.store.offsets().commit("CID_RMQ_SYS_TRANS", HALVES, 0, 1);

        assertThat(deliveredAfter(Duration.ofHours(1), "orders")).hasSize(1);

        assertThat(rig.store.delivery().openTransactions(0, 10).join())
                .extracting(TransactionManager.OpenTransaction::id)
                .containsExactly("open");
        assertThat(rig.store.delivery().decideTransaction("open", true).join()).isTrue();
        assertThat(deliveredAfter(Duration.ZERO, "orders")).containsExactly("committed but not noted", "open");
    }

    @Test
    void aHalfMessageCopiedDuringItsImmunityIsImportedOnceAndKeepsIt() throws IOException {
        // The born time of these messages is 0.
        String immune = "CHECK_IMMUNITY_TIME_IN_SECONDS=" + (rig.nowMillis / 1000 + 600);
        put(HALVES, 0, "rolled back", immune);
        put(HALVES, 0, "open", immune);
        put(HALVES, 0, "rolled back", immune, "TRAN_PREPARED_QUEUE_OFFSET=0");
        put(HALVES, 0, "open", immune, "TRAN_PREPARED_QUEUE_OFFSET=1");
        put(DECIDED, 0, "0,");
        rig.store.offsets().commit("CID_RMQ_SYS_TRANS", HALVES, 0, 1);
        assertThat(deliveredAfter(Duration.ZERO, "orders")).isEmpty();
        List<byte[]> checks = new ArrayList<>();
        rig.store.delivery().setProducers((group, topic) -> checks::add);

        assertThat(rig.store.delivery().openTransactions(0, 10).join())
                .extracting(TransactionManager.OpenTransaction::id)
                .containsExactly("open");
        rig.nowMillis += 598_000;
        rig.run(StoreTask.FIRE_TIMERS);
        assertThat(checks).isEmpty();
        rig.nowMillis += 2000;
        rig.run(StoreTask.FIRE_TIMERS);
        assertThat(checks).hasSize(1);
    }

    @Test
    void poppedMessagesComeAgainUnlessTheyWereAcknowledged() throws IOException {
        for (String id : List.of("by its bit", "in the wheel", "in flight", "with the old handle")) {
            put("orders", 0, id);
        }
        String pop = "'t':'orders','c':'billing','q':0,'so':0,'pt':" + rig.nowMillis;
        put(REVIVE, 3, "{" + pop + ",'it':60000,'n':4,'bm':1,'d':[0,1,2,3]}", "TAGS=ck");
        put(
                TIMERS,
                0,
                "{" + pop + ",'ao':1}",
                "TAGS=ack",
                "REAL_TOPIC=" + REVIVE,
                "TIMER_OUT_MS=" + (rig.nowMillis + 59_000));
        Lease lease = new Lease("billing", "orders", 0, 3, rig.nowMillis);
        wheel(rig.nowMillis, 1);

        assertThat(deliveredAfter(Duration.ofSeconds(59), "%RETRY%billing+orders"))
                .isEmpty();
        rig.store.delivery().acknowledge(List.of(lease), false).join();

        assertThat(deliveredAfter(Duration.ofSeconds(1), "%RETRY%billing+orders"))
                .containsExactly("in flight");
    }

    @Test
    void aPopWhoseCheckpointHasJustLeftTheWheelComesAgainOnce() throws IOException {
        put("orders", 0, "in flight");
        String checkpoint = "{'t':'orders','c':'billing','q':0,'so':0,'it':1000,'n':1,'pt':" + rig.nowMillis + "}";
        put(TIMERS, 0, checkpoint, "TAGS=ck", "REAL_TOPIC=" + REVIVE, "TIMER_OUT_MS=" + rig.nowMillis);
        put(REVIVE, 0, checkpoint, "TAGS=ck");
        wheel(rig.nowMillis, 1);

        assertThat(deliveredAfter(Duration.ofSeconds(1), "%RETRY%billing+orders"))
                .containsExactly("in flight");
    }
}
