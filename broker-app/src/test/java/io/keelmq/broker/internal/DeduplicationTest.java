package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.body.BatchBody;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PutTopicRequest;
import io.keelmq.protocol.internal.request.SendRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeduplicationTest extends BrokerFixture {
    private RawClient connectWithWindow(int seconds) throws IOException {
        RawClient client = connect();
        client.ok(
                PutTopicRequest.of(TOPIC, 2, "+dedup.window.seconds=" + seconds).encode());
        return client;
    }

    private static Frame batchOfIds(String... ids) {
        ByteSink entries = new ByteSink();
        for (String id : ids) {
            BatchBody.write(entries, 0, id.getBytes(UTF_8), "UNIQ_KEY\1" + id);
        }
        return new SendRequest("shop", TOPIC, 4, 0, 0, 1234, 0, "", 0, true).encode(entries.toArray());
    }

    @Test
    void aResendGetsTheFirstResponseWhicheverQueueItNamesAlsoAfterARestart() throws IOException {
        RawClient client = connectWithWindow(600);
        client.ok(send("other"));
        Frame first = client.ok(sendWith("first", "UNIQ_KEY=id"));

        Frame again = restart().ok(send(TOPIC, 1, "UNIQ_KEY\1id", "second".getBytes(UTF_8)));

        assertThat(again.fields()).containsEntry("queueId", "0").containsEntry("queueOffset", "1");
        assertThat(positionIn(again)).isEqualTo(positionIn(first));
        assertThat(bodies(stored(connect()))).containsExactly("other", "first");
    }

    @Test
    void resendsThatRaceOnSeveralConnectionsAreStoredOnce() throws IOException {
        List<RawClient> clients = List.of(connectWithWindow(600), connect(), connect());
        List<Frame> last = new ArrayList<>();
        for (RawClient client : clients) {
            List<Frame> sends = numbered(300).stream()
                    .map(id -> sendWith(id, "UNIQ_KEY=" + id))
                    .toList();
            client.write(sends);
            last.add(sends.get(299));
        }
        for (int i = 0; i < clients.size(); i++) {
            assertThat(clients.get(i).responseTo(last.get(i)).text("queueOffset"))
                    .isEqualTo("299");
        }

        assertThat(bodies(stored(clients.get(0)))).isEqualTo(numbered(300));
    }

    @Test
    void sendsKeepTheirOrderWhenSomeNeedALookup() throws IOException {
        RawClient client = connectWithWindow(600);
        List<Frame> sends = new ArrayList<>();
        for (String id : numbered(300)) {
            sends.add(sendWith(id, "UNIQ_KEY=" + id));
            if (sends.size() % 7 == 0) {
                sends.add(sendWith("a resend", "UNIQ_KEY=" + id));
            }
        }

        client.write(sends);

        for (Frame send : sends) {
            assertThat(client.responseTo(send).code()).isZero();
        }
        assertThat(bodies(stored(client))).isEqualTo(numbered(300));
    }

    @Test
    void ofABatchOnlyTheNewMessagesAreStored() throws IOException {
        RawClient client = connectWithWindow(600);
        String[] first = client.ok(batchOfIds("a", "b")).text("msgId").split(",", -1);

        String[] second = client.ok(batchOfIds("b", "c", "c")).text("msgId").split(",", -1);

        assertThat(second).containsExactly(first[1], second[2], second[1]);
        assertThat(bodies(stored(client))).containsExactly("a", "b", "c");
    }

    @Test
    void aNewMessageThatSharesItsBatchWithAResendIsStoredOnceInARace() throws IOException {
        List<RawClient> clients = List.of(connectWithWindow(600), connect(), connect());
        clients.get(0).ok(batchOfIds("old"));
        List<List<Frame>> sends = new ArrayList<>();
        for (RawClient client : clients) {
            sends.add(numbered(200).stream().map(id -> batchOfIds("old", id)).toList());
            client.write(sends.get(sends.size() - 1));
        }

        for (int i = 0; i < clients.size(); i++) {
            for (Frame send : sends.get(i)) {
                assertThat(clients.get(i).responseTo(send).code()).isZero();
            }
        }
        assertThat(bodies(stored(clients.get(0)))).hasSize(201).doesNotHaveDuplicates();
    }

    @Test
    void aResendOfATimerThatIsStillPendingIsRecognizedAlsoAfterARestart() throws IOException {
        RawClient client = connectWithWindow(600);
        for (String id : numbered(50)) {
            client.ok(sendWith(id, "UNIQ_KEY=" + id));
        }
        Frame first = client.ok(sendWith("timer", "UNIQ_KEY=id", "TIMER_DELAY_SEC=3600"));

        assertThat(client.ok(sendWith("timer", "UNIQ_KEY=id", "TIMER_DELAY_SEC=3600"))
                        .fields())
                .isEqualTo(first.fields());
        RawClient later = restart();
        for (int resend = 0; resend < 50; resend++) { // during the filter's load, and after it
            assertThat(positionIn(later.ok(sendWith("timer", "UNIQ_KEY=id", "TIMER_DELAY_SEC=3600"))))
                    .isEqualTo(positionIn(first));
        }
    }

    @Test
    void aTimerIsStoredOnceAndAnotherTopicIsNotAffected() throws IOException {
        RawClient client = connectWithWindow(600);
        Frame first = client.ok(sendWith("timer", "UNIQ_KEY=id", "TIMER_DELAY_MS=50"));
        awaitMessage(client, TOPIC, 0);

        assertThat(client.ok(sendWith("timer", "UNIQ_KEY=id", "TIMER_DELAY_MS=50"))
                        .fields())
                .isEqualTo(first.fields());
        client.ok(send("plain", 0, "UNIQ_KEY\1id", new byte[1]));
        client.ok(send("plain", 0, "UNIQ_KEY\1id", new byte[1]));
        assertThat(endOf(client, "plain")).isEqualTo(2);
    }

    @Test
    void afterTheWindowItIsANewMessage() throws IOException {
        RawClient client = connectWithWindow(1);
        client.ok(sendWith("x", "UNIQ_KEY=id"));

        await().until(() -> client.ok(sendWith("x", "UNIQ_KEY=id")).int64("queueOffset") == 1);

        List<RecordView> both = stored(client);
        assertThat(both.get(1).storeTimeMillis() - both.get(0).storeTimeMillis())
                .isGreaterThanOrEqualTo(1000);
        client.refused(
                PutTopicRequest.of(TOPIC, 2, "+dedup.window.seconds=10m").encode(), 1, "whole number of seconds");
    }
}
