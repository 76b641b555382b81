package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.body.Subscription;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.UnregisterRequest;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class SubscriptionTest extends BrokerFixture {
    private static Frame heartbeat(String id, String expression, String type) {
        return heartbeat(id, new Subscription(TOPIC, expression, type, 1));
    }

    private static Frame heartbeat(String id, Subscription subscription) {
        return new Heartbeat(
                        id, List.of(), List.of(new Heartbeat.Membership(GROUP, true, false, List.of(subscription))))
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

        assertThat(bodies(records(client.answerTo(pull)))).containsExactly("large");
        client.refused(pull(0, 0, "amount >").field("expressionType", Subscription.SQL), 23, "character 9");
    }

    @Test
    void whatOnlyAnotherMemberWantsIsKeptAsADeadLetterUntilTheGroupAgrees() throws IOException {
        RawClient old = connectWithTopic(1);
        RawClient updated = connect();
        old.ok(heartbeat("old", "paid", Subscription.TAG));
        updated.ok(heartbeat("new", "TAGS IN ('paid', 'refunded')", Subscription.SQL));
        for (String tag : List.of("refunded", "nobody", "paid")) {
            old.ok(tagged(tag));
        }
        assertThat(maxOffset(old)).isEqualTo(3);

        assertThat(bodies(records(old.ok(pullAsMember(0, Subscription.TAG))))).containsExactly("paid");
        RecordView kept = awaitMessage(old, "%DLQ%" + GROUP, 0);
        assertThat(body(kept)).isEqualTo("refunded");
        assertThat(kept.properties().value("KEEL_DEAD_REASON")).isEqualTo("SUBSCRIPTION_CONFLICT");

        updated.ok(new UnregisterRequest("new", GROUP, null).encode());
        old.ok(tagged("refunded"));
        assertThat(maxOffset(old)).isEqualTo(4);
        assertThat(old.call(pullAsMember(3, Subscription.TAG)).code()).isEqualTo(ResponseCode.PULL_NO_MATCH);
        assertThat(endOf(old, "%DLQ%" + GROUP)).isEqualTo(1);
    }

    @Test
    void aGroupThatDisagreesAboutItsOwnDeadLettersDoesNotMultiplyThem() throws IOException {
        String dead = "%DLQ%" + GROUP;
        RawClient old = connectWithTopic(1);
        old.ok(Frame.request(RequestCode.SEND_BACK)
                .field("group", GROUP)
                .field("offset", positionIn(old.ok(tagged("refunded"))))
                .field("delayLevel", -1));
        awaitMessage(old, dead, 0);
        old.ok(heartbeat("old", new Subscription(dead, "paid", Subscription.TAG, 1)));
        connect().ok(heartbeat("new", new Subscription(dead, "refunded", Subscription.TAG, 1)));

        Frame answer = old.call(PullRequest.of(GROUP, dead, 0, 0, 32, 0, "paid").encode());

        assertThat(answer.code()).isEqualTo(ResponseCode.PULL_NO_MATCH);
        assertThat(endOf(old, dead)).isEqualTo(1);
    }
}
