package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.PutTopicRequest;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class TimeToLiveTest extends BrokerFixture {
    private static final String DEAD = "%DLQ%" + GROUP;

    private static void awaitOnly(RawClient client, String... bodies) {
        await().untilAsserted(() ->
                assertThat(bodies(records(client.call(pull(0, 0, "*"))))).containsExactly(bodies));
    }

    @Test
    void aMessagesOwnTimeCountsOnAnyTopicAndNothingIsKeptUnasked() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(sendWith("brief", "KEEL_TTL_MS=1"));
        client.ok(sendWith("lasting", "KEEL_TTL_MS=" + Long.MAX_VALUE));
        client.ok(sendWith("a request", "TTL=1"));
        client.refused(sendWith("x", "KEEL_TTL_MS=0"), 13, "KEEL_TTL_MS");

        awaitOnly(client, "lasting", "a request");
        assertThat(endOf(client, DEAD)).isZero();
    }

    @Test
    void anExpiredMessageBecomesOneDeadLetterHoweverOftenItIsMet() throws IOException {
        RawClient client = connect();
        client.ok(PutTopicRequest.of(TOPIC, 1, "+ttl.seconds=1,+ttl.dead.letter=true")
                .encode());
        client.ok(send("stale"));
        awaitMessage(client, TOPIC, 0);
        awaitOnly(client);

        client = restart();
        assertThat(client.call(pull(0, 0, "*")).text("nextBeginOffset")).isEqualTo("1");

        assertThat(endOf(client, DEAD)).isEqualTo(1);
        assertThat(awaitMessage(client, DEAD, 0).properties().value("KEEL_DEAD_REASON"))
                .isEqualTo("EXPIRED");
    }

    @Test
    void aRetryExpiresWithItsOriginal() throws IOException {
        RawClient client = connect();
        client.ok(PutTopicRequest.of(TOPIC, 1, "+ttl.dead.letter=true").encode());
        long position = positionIn(client.ok(sendWith("retried", "KEEL_TTL_MS=200")));
        client.ok(Frame.request(RequestCode.SEND_BACK)
                .field("group", GROUP)
                .field("offset", position)
                .field("delayLevel", 6));
        await().until(() -> endOf(client, "%RETRY%" + GROUP) == 1);

        assertThat(client.call(PullRequest.of(GROUP, "%RETRY%" + GROUP, 0, 0, 32, 0, "*")
                                .encode())
                        .code())
                .isEqualTo(ResponseCode.PULL_NO_MATCH);
        assertThat(body(awaitMessage(client, DEAD, 0))).isEqualTo("retried");
    }

    @Test
    void theRetryOfADeadLetterDoesNotExpire() throws IOException {
        RawClient client = connect();
        client.ok(PutTopicRequest.of(TOPIC, 1, "+ttl.dead.letter=true").encode());
        client.ok(sendWith("stale", "KEEL_TTL_MS=1"));
        await().until(() -> client.call(pull(0, 0, "*")).code() == ResponseCode.PULL_NO_MATCH);
        client.ok(Frame.request(RequestCode.SEND_BACK)
                .field("group", "rescue")
                .field("offset", awaitMessage(client, DEAD, 0).position())
                .field("delayLevel", 1));
        await().until(() -> endOf(client, "%RETRY%rescue") == 1);
        long deliveredBy = time.epochMillis();
        await().until(() -> time.epochMillis() > deliveredBy + 1);

        assertThat(bodies(records(client.ok(PullRequest.of("rescue", "%RETRY%rescue", 0, 0, 1, 0, "*")
                        .encode()))))
                .containsExactly("stale");
    }
}
