package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.CommitOffsetRequest;
import io.keelmq.protocol.internal.request.KeyQueryRequest;
import io.keelmq.protocol.internal.request.KeyQueryResponse;
import io.keelmq.protocol.internal.request.OffsetAtTimeRequest;
import io.keelmq.protocol.internal.request.OffsetResponse;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.QueryOffsetRequest;
import io.keelmq.protocol.internal.request.QueueRequest;
import io.keelmq.protocol.internal.request.StoreTimeResponse;
import io.keelmq.protocol.internal.request.ViewMessageRequest;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class OffsetsAndQueriesTest extends BrokerFixture {
    private static long offset(RawClient client, Frame request) throws IOException {
        return OffsetResponse.decode(client.ok(request)).offset();
    }

    private static Frame committed(boolean zeroIfYoung) {
        return new QueryOffsetRequest(GROUP, TOPIC, 0, zeroIfYoung).encode();
    }

    @Test
    void aNewGroupStartsAtZeroOfAYoungQueueUnlessItDeclines() throws IOException {
        RawClient client = connectWithTopic(1);
        client.refused(committed(true), 22, "no offset");
        client.ok(send("first"));
        maxOffset(client);

        assertThat(offset(client, committed(true))).isZero();
        client.refused(committed(false), 22, "no offset");
    }

    @Test
    void offsetsAreCommittedInThreeWaysAndSurviveARestart() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(batch("a", "b", "c"));
        maxOffset(client);
        client.refused(new CommitOffsetRequest(GROUP, TOPIC, 0, 1).encode(), 26, "does not exist");

        client.ok(new PullRequest(GROUP, TOPIC, 0, 1, 1, 0, 1, 0, "*", Subscription.TAG, 0).encode());
        assertThat(offset(client, committed(false))).isEqualTo(1);
        client.ok(new CommitOffsetRequest(GROUP, TOPIC, 0, 3).encode());
        assertThat(offset(client, committed(false))).isEqualTo(3);
        client.start(new CommitOffsetRequest(GROUP, TOPIC, 0, 2).encode().oneWay());
        client.refused(new CommitOffsetRequest(GROUP, TOPIC, 1, 0).encode(), 29, "no queue 1");
        client.refused(new CommitOffsetRequest(GROUP, TOPIC, 0, -1).encode(), 29, "negative");
        broker().close();
        start(config());

        assertThat(offset(connect(), committed(false))).isEqualTo(2);
    }

    @Test
    void findsOffsetsByTime() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(batch("a", "b", "c"));
        long storedAt = stored(client).get(0).storeTimeMillis();

        assertThat(offset(client, new OffsetAtTimeRequest(TOPIC, 0, storedAt, false).encode()))
                .isZero();
        assertThat(offset(client, new OffsetAtTimeRequest(TOPIC, 0, Long.MAX_VALUE, false).encode()))
                .isEqualTo(3);
        assertThat(offset(client, new OffsetAtTimeRequest(TOPIC, 0, Long.MAX_VALUE, true).encode()))
                .isEqualTo(2);
        assertThat(StoreTimeResponse.decode(
                                client.ok(new QueueRequest(TOPIC, 0).encode(RequestCode.EARLIEST_STORE_TIME)))
                        .epochMillis())
                .isEqualTo(storedAt);
    }

    private static Frame query(KeyQueryRequest.Kind kind, String key, int max) {
        return new KeyQueryRequest(TOPIC, kind, key, 0, Long.MAX_VALUE, max).encode();
    }

    @Test
    void findsMessagesByKeyUniqueKeyAndPosition() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(send(TOPIC, 0, "KEYS\1k1 k2\2UNIQ_KEY\1U1", "old".getBytes(UTF_8)));
        client.ok(send(TOPIC, 0, "KEYS\1k2\2UNIQ_KEY\1U2", "new".getBytes(UTF_8)));
        long position = stored(client).get(1).position();

        Frame newest = client.ok(query(KeyQueryRequest.Kind.KEY, "k2", 1));
        assertThat(bodies(records(newest))).containsExactly("new");
        assertThat(KeyQueryResponse.decode(newest).truncated()).isTrue();
        assertThat(bodies(records(client.ok(query(KeyQueryRequest.Kind.KEY, "k2", 9)))))
                .containsExactly("new", "old");
        assertThat(bodies(records(client.ok(query(KeyQueryRequest.Kind.UNIQUE_KEY, "U1", 9)))))
                .containsExactly("old");
        assertThat(bodies(records(client.ok(new ViewMessageRequest(TOPIC, position).encode()))))
                .containsExactly("new");
        client.refused(query(KeyQueryRequest.Kind.KEY, "k3", 9), 22, "no message");
        client.refused(new ViewMessageRequest(TOPIC, position + 1).encode(), 1, "no message");
    }
}
