package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.body.SubscriptionJson;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.PullResponse;
import io.keelmq.protocol.internal.request.PutTopicRequest;
import io.keelmq.protocol.internal.request.TopicRequest;
import io.keelmq.store.internal.config.FlushMode;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PullTest extends BrokerFixture {
    private static final long LONG_HOLD = 60_000;

    private static Frame heartbeat(String clientId, String tags, long version) {
        Subscription subscription = new Subscription(TOPIC, tags, Subscription.TAG, version);
        return new Heartbeat(
                        clientId,
                        List.of(),
                        List.of(new Heartbeat.ConsumerData(GROUP, true, false, List.of(subscription))))
                .encode();
    }

    private static Frame pullByHeartbeat(long version) {
        return new PullRequest(GROUP, TOPIC, 0, 0, 32, 0, PullRequest.NO_COMMIT, 0, null, Subscription.TAG, version)
                .encode();
    }

    private static String summary(Frame response) {
        PullResponse offsets = PullResponse.decode(response);
        return "%d next %d of %d-%d %s"
                .formatted(
                        response.code(),
                        offsets.nextOffset(),
                        offsets.minOffset(),
                        offsets.maxOffset(),
                        bodies(records(response)));
    }

    @Test
    void tellsTheConsumerWhereToGoOn() throws IOException {
        RawClient client = connectWithTopic(1);
        assertThat(summary(client.call(pull(0, 0, "*")))).isEqualTo("19 next 0 of 0-0 []");
        client.write(List.of(tagged("a"), tagged("b"), tagged("c")));
        maxOffset(client);

        assertThat(summary(client.call(pull(0, 0, "*").field("maxMsgNums", 2)))).isEqualTo("0 next 2 of 0-3 [a, b]");
        assertThat(summary(client.call(pull(0, 0, "*").field("maxMsgBytes", 1))))
                .isEqualTo("0 next 1 of 0-3 [a]");
        assertThat(summary(client.call(pull(0, 0, " c||a ")))).isEqualTo("0 next 3 of 0-3 [a, c]");
        assertThat(summary(client.call(pull(0, LONG_HOLD, "z")))).isEqualTo("20 next 3 of 0-3 []");
        assertThat(summary(client.call(pull(3, 0, "*")))).isEqualTo("19 next 3 of 0-3 []");
        assertThat(summary(client.call(pull(9, LONG_HOLD, "*")))).isEqualTo("21 next 3 of 0-3 []");
        assertThat(summary(client.call(pull(-1, LONG_HOLD, "*")))).isEqualTo("21 next 0 of 0-3 []");
    }

    @Test
    void aHeldPullWaitsForAMessageThatMatches() throws IOException {
        RawClient producer = connectWithTopic(1);
        RawClient consumer = connect();
        Frame picky = consumer.start(pull(0, LONG_HOLD, "wanted"));
        Frame any = consumer.start(pull(0, LONG_HOLD, "*"));
        assertThat(consumer.responsesSoFar()).isEmpty();

        producer.ok(tagged("noise"));
        assertThat(summary(consumer.responseTo(any))).isEqualTo("0 next 1 of 0-1 [noise]");
        assertThat(consumer.responsesSoFar()).isEmpty();
        producer.ok(tagged("wanted"));

        assertThat(summary(consumer.responseTo(picky))).isEqualTo("0 next 2 of 0-2 [wanted]");
    }

    @Test
    void aHoldEndsWithTheOffsetBehindWhatDidNotMatch() throws IOException {
        RawClient client = connectWithTopic(1);
        assertThat(summary(client.call(pull(0, 50, "*")))).isEqualTo("19 next 0 of 0-0 []");

        Frame held = pull(0, 1000, "wanted");
        client.write(List.of(held, tagged("noise")));

        assertThat(summary(client.responseTo(held))).isEqualTo("20 next 1 of 0-1 []");
    }

    @ParameterizedTest
    @EnumSource(FlushMode.class)
    void noWakeUpIsLostWhenSendsRaceWithParking(FlushMode mode) throws IOException {
        start(config(true, 6, mode));
        RawClient producer = connectWithTopic(1);
        RawClient consumer = connect();

        for (int offset = 0; offset < 500; offset++) {
            producer.start(send("m" + offset).oneWay());
            assertThat(bodies(records(consumer.ok(pull(offset, LONG_HOLD, "*")))))
                    .containsExactly("m" + offset);
        }
    }

    @Test
    void deletingTheTopicEndsItsHeldPulls() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(send("only"));
        Frame held = client.start(pull(maxOffset(client), LONG_HOLD, "*"));

        client.ok(new TopicRequest(TOPIC).encode(RequestCode.DELETE_TOPIC));

        assertThat(client.responseTo(held).code()).isEqualTo(ResponseCode.NO_SUCH_TOPIC);
    }

    @Test
    void aPullGoesByItsOwnHeartbeatAndWaitsForItOnlyIfItsGroupDisagrees() throws IOException {
        RawClient client = connectWithTopic(1);
        client.write(List.of(tagged("a"), tagged("b")));
        maxOffset(client);
        assertThat(bodies(records(client.ok(pullByHeartbeat(1))))).containsExactly("a", "b");
        client.ok(heartbeat("one", "a", 1));
        assertThat(bodies(records(client.ok(pullByHeartbeat(2))))).containsExactly("a", "b");

        connect().ok(heartbeat("other", "b", 9));
        assertThat(bodies(records(client.ok(pullByHeartbeat(1))))).containsExactly("a");
        Frame ahead = client.start(pullByHeartbeat(2));
        client.ok(heartbeat("one", "a", 2));

        assertThat(bodies(records(client.responseTo(ahead)))).containsExactly("a");
    }

    @Test
    void aSubscriptionIsCheckedByItsType() throws IOException {
        RawClient client = connectWithTopic(1);

        client.ok(SubscriptionJson.encodeCheck(new Subscription(TOPIC, "a || b", Subscription.TAG, 1), "c", GROUP));
        client.ok(SubscriptionJson.encodeCheck(new Subscription(TOPIC, "a > 1", "SQL92", 1), "c", GROUP));
        client.refused(
                SubscriptionJson.encodeCheck(new Subscription(TOPIC, "a || b", "SQL92", 1), "c", GROUP),
                23,
                "character 3");
        client.refused(pull(0, 0, "a").field("expressionType", "CLASS"), 23, "TAG or SQL92");
    }

    @Test
    void permissionsOfTopicAndGroupAreEnforced() throws IOException {
        RawClient client = connectWithTopic(1);

        client.ok(Frame.request(RequestCode.PUT_GROUP)
                .body("{\"groupName\":\"billing\",\"consumeEnable\":false}".getBytes(UTF_8)));
        client.refused(pull(0, 0, "*"), 16, "consumeEnable");
        client.ok(new PutTopicRequest(TOPIC, 1, 1, 2, "SINGLE_TAG", 0, false, "").encode());
        client.refused(pull(0, 0, "*"), 16, "perm is 2");
    }
}
