package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.broker.internal.config.BrokerConfig;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.core.internal.config.DeliverySwitches;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.SubscriptionJson;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.TopicRequest;
import io.keelmq.store.internal.config.RetentionPolicy;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TimerTest extends BrokerFixture {
    private static Frame recall(String handle) {
        return Frame.request(RequestCode.RECALL).field("topic", TOPIC).field("recallHandle", handle);
    }

    @Test
    void messagesComeInTheOrderOfTheirTimesAndNeverEarly() throws IOException {
        RawClient client = connectWithTopic(1);
        long start = System.currentTimeMillis();
        client.ok(sendWith("next year", "TIMER_DELAY_SEC=31536000"));
        client.ok(sendWith("overdue", "TIMER_DELIVER_MS=" + (start - 5)));
        client.ok(sendWith("third", "TIMER_DELIVER_MS=" + (start + 1700)));
        client.ok(sendWith("second", "TIMER_DELIVER_MS=" + (start + 1699)));

        assertThat(awaitMessage(client, TOPIC, 2).storeTimeMillis()).isGreaterThanOrEqualTo(start + 1700);
        assertThat(bodies(stored(client))).containsExactly("overdue", "second", "third");
    }

    @Test
    void aLevelBeyondTheTableIsTheLastAndTheMessageArrivesAsItWasSent() throws IOException {
        RawClient client = connectWithTopic(1);
        long start = System.currentTimeMillis();
        client.ok(sendWith("late", "DELAY=99", "TAGS=paid", "KEYS=k", "UNIQ_KEY=id", "shop=欧洲", "__KEEL_DUE=0"));

        RecordView record = awaitMessage(client, TOPIC, 0);

        assertThat(record.storeTimeMillis()).isGreaterThanOrEqualTo(start + 300);
        assertThat(record.bornTimeMillis()).isEqualTo(1234);
        assertThat(record.properties().toMap())
                .containsAllEntriesOf(Map.of("TAGS", "paid", "KEYS", "k", "UNIQ_KEY", "id", "shop", "欧洲", "DELAY", "6"))
                .doesNotContainKey("__KEEL_DUE");
    }

    @Test
    void aRecalledMessageStaysAwayAcrossARestartAndADeliveredOneCannotBeRecalled() throws IOException {
        RawClient client = connectWithTopic(1);
        String due = "TIMER_DELIVER_MS=" + (System.currentTimeMillis() + 2500);
        String withdrawn = client.ok(sendWith("withdrawn", due, "UNIQ_KEY=a b")).text("recallHandle");
        String kept = client.ok(sendWith("kept", due)).text("recallHandle");
        assertThat(client.ok(recall(withdrawn)).text("msgId")).isEqualTo("a b");
        client.ok(recall(withdrawn));

        client = restart();

        assertThat(body(awaitMessage(client, TOPIC, 0))).isEqualTo("kept");
        client.refused(recall(kept), ResponseCode.ILLEGAL_OPERATION, "due already");
        client.refused(recall("not Base64!"), ResponseCode.ILLEGAL_OPERATION, "not a recall handle");
        assertThat(maxOffset(restart())).isEqualTo(1);
    }

    @Test
    void aTopicThatIsCreatedAgainGetsNothingThatWaitedForTheOldOne() throws IOException {
        RawClient client = connectWithTopic(1);
        long due = System.currentTimeMillis() + 1500;
        client.ok(sendWith("old", "TIMER_DELIVER_MS=" + due));
        client.ok(new TopicRequest(TOPIC).encode(RequestCode.DELETE_TOPIC));
        client.ok(sendWith("new", "TIMER_DELIVER_MS=" + (due + 1)));

        assertThat(body(awaitMessage(client, TOPIC, 0))).isEqualTo("new");
    }

    @Test
    void whatCannotWaitIsRefusedWithItsCauseAndCreatesNoTopic() throws IOException {
        RawClient client = connect();
        client.refused(sendWith("x", "TIMER_DELAY_SEC=31536001"), 13, "timerMaxDelaySec is 31536000");
        client.refused(sendWith("x", "TIMER_DELAY_SEC=" + Long.MAX_VALUE), 13, "timerMaxDelaySec");
        client.refused(sendWith("x", "TIMER_DELAY_MS=soon"), 13, "TIMER_DELAY_MS");
        client.refused(sendWith("x", "TRAN_MSG=true", "PGROUP=p", "DELAY=1"), 13, "cannot be delayed");
        client.refused(sendWith("x", "TRAN_MSG=true"), 13, "PGROUP");

        client.refused(new TopicRequest(TOPIC).encode(RequestCode.ROUTE), 17, TOPIC);
    }

    @Test
    void rocketMqsSwitchesTurnTheFeaturesOff() throws IOException {
        switches = new DeliverySwitches(false, Duration.ofDays(3), false, false, false, false, false);
        RawClient client = connectWithTopic(1);

        client.refused(sendWith("x", "TIMER_DELAY_MS=5"), 1, "timerWheelEnable");
        client.refused(sendWith("x", "TRAN_MSG=true", "PGROUP=p"), 16, "rejectTransactionMessage");
        client.refused(recall("x"), 16, "recallMessageEnable");
        client.refused(
                SubscriptionJson.encodeCheck(new Subscription(TOPIC, "a = 1", Subscription.SQL, 0), "c", GROUP),
                1,
                "enablePropertyFilter");
        client.refused(new TopicRequest("RMQ_SYS_TRACE_TOPIC").encode(RequestCode.ROUTE), 17, "does not exist");
    }

    @Test
    void timersAreRefusedBeforeTheyOutgrowTheLog() throws IOException {
        BrokerConfig config = config();
        RetentionPolicy usual = RetentionPolicy.DEFAULT;
        start(config.withStore(config.store()
                .with(new RetentionPolicy(
                        usual.maxAge(), usual.deleteHours(), usual.zone(), 16 << 20, 75, 100, usual.checkInterval()))));
        RawClient client = connectWithTopic(1);
        Frame large = send(TOPIC, 0, "TIMER_DELAY_SEC\0011000", new byte[3 << 20]);
        for (int i = 0; i < 3; i++) {
            client.ok(large);
        }
        assertThat(maxOffset(client)).isZero();

        client.refused(large, 14, "half of maxLogBytes");
        client.ok(send("plain"));
    }
}
