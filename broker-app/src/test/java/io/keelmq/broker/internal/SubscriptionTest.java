package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameWriter;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.QueryOffsetRequest;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;

class SubscriptionTest extends BrokerFixture {
    private static Frame heartbeat(String id, String expression, String type) {
        return heartbeat(id, new Subscription(TOPIC, expression, type, 1));
    }

    private static Frame heartbeat(String id, Subscription subscription) {
        return new Heartbeat(
                        id, List.of(), List.of(new Heartbeat.ConsumerData(GROUP, true, false, List.of(subscription))))
                .encode();
    }

    private static Frame pullAsMember(long offset, String type) {
        return new PullRequest(GROUP, TOPIC, 0, offset, 32, 0, PullRequest.NO_COMMIT, 0, null, type, 1).encode();
    }

    @Test
    void aSqlPullThatIsAheadOfItsHeartbeatWaitsForItAndIsNeverUnfiltered() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(sendWith("small", "amount=5"));
        client.ok(sendWith("large", "amount=500"));
        assertThat(maxOffset(client)).isEqualTo(2);
        client.refused(pullAsMember(0, Subscription.SQL), ResponseCode.SUBSCRIPTION_NOT_LATEST, "heartbeat");

        Frame pull = pullAsMember(0, Subscription.SQL);
        client.write(List.of(pull, heartbeat("a", "amount > 100", Subscription.SQL)));

        assertThat(bodies(records(client.responseTo(pull)))).containsExactly("large");
        client.refused(pull(0, 0, "amount >").field("expressionType", Subscription.SQL), 23, "character 9");
    }

    private static Frame byGo(RawClient client, Frame request) throws IOException {
        String frame =
                new String(FrameWriter.encode(request.opaque(-7), HeaderEncoding.JSON), StandardCharsets.ISO_8859_1);
        client.write(frame.replace("\"JAVA\"", "\"GO\"  ").getBytes(StandardCharsets.ISO_8859_1));
        return client.responseTo(request);
    }

    @Test
    void aGoPullThatIsLabelledTagGoesByTheTypeInItsHeartbeat() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(sendWith("small", "amount=5"));
        client.ok(sendWith("large", "amount=500"));
        assertThat(maxOffset(client)).isEqualTo(2);
        List<Frame> pulls = List.of(
                pullAsMember(0, Subscription.TAG), pull(0, 0, "amount > 100").field("maxMsgNums", 0));

        for (Frame pull : pulls) {
            assertThat(byGo(client, pull).code()).isEqualTo(ResponseCode.SUBSCRIPTION_NOT_LATEST);
        }
        client.ok(heartbeat("a", "amount > 100", Subscription.SQL));
        for (Frame pull : pulls) {
            assertThat(bodies(records(byGo(client, pull)))).containsExactly("large");
        }
    }

    @Test
    void aNewGroupThatStartsAtATimeIsNotSentToTheStartOfAYoungQueue() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(send("old"));
        assertThat(maxOffset(client)).isEqualTo(1);
        Frame query = new QueryOffsetRequest(GROUP, TOPIC, 0, true).encode();
        client.ok(member("a", "*"));
        assertThat(client.ok(query).int64("offset")).isZero();

        client.ok(new Heartbeat(
                        "a",
                        List.of(),
                        List.of(new Heartbeat.ConsumerData(
                                GROUP,
                                true,
                                false,
                                List.of(new Subscription(TOPIC, "*", Subscription.TAG, 1)),
                                Heartbeat.ConsumerData.FROM_TIMESTAMP)))
                .encode());

        assertThat(client.call(query).code()).isEqualTo(ResponseCode.NOT_FOUND);
        assertThat(connect().call(query).code()).isEqualTo(ResponseCode.NOT_FOUND);
        assertThat(client.ok(new QueryOffsetRequest(GROUP, "%RETRY%" + GROUP, 0, true).encode())
                        .int64("offset"))
                .isZero();
    }
}
