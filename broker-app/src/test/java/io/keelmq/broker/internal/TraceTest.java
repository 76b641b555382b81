package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.CommitOffsetRequest;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TraceTest extends BrokerFixture {
    private JSONObject traced(String key) throws IOException {
        List<JSONObject> messages = get("/api/trace?key=" + key).list("messages");
        assertThat(messages).hasSize(1);
        return messages.get(0);
    }

    private void expectFate(String key, String state) {
        await().untilAsserted(() -> assertThat(traced(key).getJSONArray("groups"))
                .extracting(
                        fate -> ((JSONObject) fate).getString("group") + " " + ((JSONObject) fate).getString("state"))
                .contains(GROUP + " " + state));
    }

    private static Frame keyed(String key, String... more) {
        return sendWith(key, "KEYS=" + key, "UNIQ_KEY=id-" + key, String.join("\2", more));
    }

    @Test
    void tellsPendingFromConsumedAndFilteredOut() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(member("a", "paid"));
        client.ok(keyed("wanted", "TAGS=paid"));
        client.ok(keyed("unwanted", "TAGS=refunded"));
        expectFate("wanted", "pending");

        client.ok(pull(0, 0, "paid"));
        client.ok(commit(2));
        expectFate("wanted", "consumed");
        expectFate("id-wanted", "consumed");
        expectFate("unwanted", "filtered out");
        assertThat(get("/api/trace?key=unknown").list("messages")).isEmpty();
    }

    @Test
    void followsAMessageThroughRetryDeathAndResend() throws IOException {
        RawClient client = connectWithTopic(1);
        Frame sent = client.ok(keyed("hard"));
        client.ok(pull(0, 10_000, "*"));
        client.ok(commit(1));
        client.ok(sendBack(sent, 1));
        expectFate("hard", "retrying");

        RecordView retry = awaitMessage(client, "%RETRY%billing", 0);
        client.ok(sendBack(sent, -1).field("offset", retry.position()));
        expectFate("hard", "dead");

        assertThat(post("/api/dead-letters/resend", "{'group':'billing'}").json())
                .containsEntry("resent", 1);
        expectFate("hard", "retrying");
        assertThat(post("/api/dead-letters/resend", "{'group':'billing'}").json())
                .containsEntry("resent", 0)
                .containsEntry("skipped", 1);

        client.ok(new CommitOffsetRequest(GROUP, "%RETRY%billing", 0, 2).encode());
        expectFate("hard", "consumed");
    }

    @Test
    void aBroadcastingGroupIsNamedAsUnknown() throws IOException {
        RawClient client = connectWithTopic(1);
        Subscription all = new Subscription(TOPIC, "*", Subscription.TAG, 1);
        client.ok(new Heartbeat("a", List.of(), List.of(new Heartbeat.ConsumerData(GROUP, true, true, List.of(all))))
                .encode());
        client.ok(keyed("news"));
        expectFate("news", "unknown");
    }

    @Test
    void aPoppedMessageIsInFlight() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(keyed("popped"));
        client.ok(Frame.request(RequestCode.POP)
                .field("consumerGroup", GROUP)
                .field("topic", TOPIC)
                .field("queueId", -1)
                .field("maxMsgNums", 1)
                .field("invisibleTime", 60_000)
                .field("pollTime", 10_000)
                .field("initMode", 0));
        expectFate("popped", "in flight");
    }

    @Test
    void showsWhatWaitsAndWhatNeverCame() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(keyed("later", "TIMER_DELAY_SEC=3600"));
        client.ok(keyed("half", "TRAN_MSG=true", "PGROUP=shop"));
        await().untilAsserted(() -> assertThat(traced("half")).containsEntry("state", "undecided"));
        assertThat(traced("later")).containsEntry("state", "delayed").containsKey("dueTime");

        post("/api/timers/cancel", "{'id':'id-later'}").json();
        await().untilAsserted(() -> assertThat(traced("later")).containsEntry("state", "cancelled"));
        post("/api/timers/cancel", "{'id':'id-later'}").isRefused(404, "no timer");
    }

    @Test
    void showsLongAndBinaryBodiesWithoutBreakingACharacter() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(sendWith("€".repeat(2000), "KEYS=long"));
        client.ok(send(TOPIC, 0, "KEYS\1binary", new byte[] {-1, -2, 0}));
        assertThat(maxOffset(client)).isEqualTo(2);

        assertThat(traced("long")).containsEntry("body", "€".repeat(1365)).containsEntry("bodyCut", true);
        assertThat(traced("binary")).containsEntry("bodyBase64", "//4A");
    }
}
