package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.CommitOffsetRequest;
import io.keelmq.protocol.internal.request.PopSource;
import io.keelmq.protocol.internal.request.UnregisterRequest;
import java.io.IOException;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Checks that a group which switches between POP and pull keeps its unfinished messages. No test here sets a mode. */
class ModeChangeTest extends PopFixture {
    private static final String PULL_RETRIES = "%RETRY%billing";
    private static final String POP_RETRIES = "%RETRY%billing+orders";

    private void assertLag(RawClient client, long lag) throws IOException {
        assertThat(get("/api/group?name=billing").json().getLong("lag")).isEqualTo(lag);
        assertThat(get("/api/groups?q=billing").list("groups").get(0).getLong("lag"))
                .isEqualTo(lag);
        assertThat(get("/metrics")
                        .body()
                        .lines()
                        .filter(line -> line.startsWith("keelmq_group_lag_messages{"))
                        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                        .sum())
                .isEqualTo((double) lag);
        Frame progress = client.ok(Frame.request(RequestCode.GROUP_PROGRESS)
                .field("consumerGroup", GROUP)
                .field("topic", TOPIC));
        assertThat(Pattern.compile("\"brokerOffset\":(\\d+),\"consumerOffset\":(\\d+)")
                        .matcher(new String(progress.body(), UTF_8))
                        .results()
                        .mapToLong(queue -> Long.parseLong(queue.group(1)) - Long.parseLong(queue.group(2)))
                        .sum())
                .isEqualTo(lag);
    }

    @Test
    void unacknowledgedMessagesAreLagAndThenReachAPushConsumer() throws IOException {
        RawClient client = connect();
        fill(client, TOPIC, "acknowledged", "timed out", "in flight");
        Frame popped = client.ok(pop(GROUP, TOPIC, LONG, 0));
        client.ok(leaseIn(popped, GROUP, TOPIC, PopSource.TOPIC, 0).encodeAck());
        client.ok(leaseIn(popped, GROUP, TOPIC, PopSource.TOPIC, 1).encodeChange(1));
        awaitEnd(client, POP_RETRIES, 1);
        client = restart();
        assertLag(client, 2);

        join(client, GROUP, TOPIC);
        client.call(pull(GROUP, TOPIC, 3));
        awaitEnd(client, PULL_RETRIES, 1);
        client.ok(leaseIn(popped, GROUP, TOPIC, PopSource.TOPIC, 2).encodeChange(1));
        awaitEnd(client, PULL_RETRIES, 2);

        assertThat(records(client.ok(pull(GROUP, PULL_RETRIES, 0))))
                .allMatch(retry -> retry.reconsumeTimes() == 1
                        && TOPIC.equals(retry.properties().value("RETRY_TOPIC")))
                .extracting(BrokerFixture::body)
                .containsExactly("timed out", "in flight");
        client.ok(new CommitOffsetRequest(GROUP, PULL_RETRIES, 0, 2).encode());
        assertLag(client, 0);
        assertThat(client.call(pop(GROUP, TOPIC, LONG, 0)).code()).isEqualTo(ResponseCode.POP_TIMEOUT);
    }

    @Test
    void unreadPullRetriesReachThePopsOfTheirOwnTopics() throws IOException {
        RawClient client = connect();
        fill(client, TOPIC);
        fill(client, "refunds");
        RawClient push = connect();
        join(push, GROUP, TOPIC);
        push.ok(sendBack(client.ok(send("order")), 1));
        push.ok(sendBack(client.ok(send("refunds", 0, "", "refund".getBytes(UTF_8))), 1));
        push.ok(commit(1));
        push.ok(new CommitOffsetRequest(GROUP, "refunds", 0, 1).encode());
        awaitEnd(client, PULL_RETRIES, 2);
        assertThat(client.call(pop(GROUP, TOPIC, LONG, 100)).code())
                .as("a member pulls them")
                .isEqualTo(ResponseCode.POP_TIMEOUT);

        push.ok(new UnregisterRequest("c", GROUP, null).encode());

        assertThat(records(client.ok(pop(GROUP, TOPIC, LONG, WAIT))))
                .singleElement()
                .returns("order", BrokerFixture::body)
                .returns(TOPIC, RecordView::topic);
        assertThat(bodiesOf(client.ok(pop(GROUP, "refunds", LONG, WAIT)))).containsExactly("refund");
        assertThat(committed(client, GROUP, PULL_RETRIES)).isEqualTo(2);
    }

    @Test
    void anOrderedPopGetsWhatSharedPopsLeft() throws IOException {
        RawClient client = connect();
        fill(client, TOPIC, "left");
        client.ok(pop(GROUP, TOPIC, 1, 0));

        Frame ordered = client.ok(pop(GROUP, TOPIC, LONG, WAIT).field("order", true));
        assertThat(bodiesOf(ordered)).containsExactly("left");
        client.ok(leaseIn(ordered, GROUP, POP_RETRIES, PopSource.RETRIES, 0).encodeAck());

        assertLag(client, 0);
    }
}
