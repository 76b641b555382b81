package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.broker.internal.config.BrokerConfig;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PutTopicRequest;
import io.keelmq.protocol.internal.request.SendRequest;
import io.keelmq.store.internal.config.FileSizes;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class RetryTest extends BrokerFixture {
    private static final String RETRIES = "%RETRY%" + GROUP;
    private static final String DEAD = "%DLQ%" + GROUP;

    private static Frame sendBack(String group, long position, int level, int max) {
        return Frame.request(RequestCode.SEND_BACK)
                .field("group", group)
                .field("offset", position)
                .field("delayLevel", level)
                .field("maxReconsumeTimes", max);
    }

    @Test
    void aMessageBacksOffAndThenBecomesADeadLetter() throws IOException {
        RawClient client = connectWithTopic(1);
        Frame sent = client.ok(sendWith("poison", "UNIQ_KEY=id"));
        long position = positionIn(sent);

        for (int attempt = 1; attempt <= 2; attempt++) {
            long start = System.currentTimeMillis();
            client.ok(sendBack(GROUP, position, 0, 2));
            RecordView retry = awaitMessage(client, RETRIES, attempt - 1);
            assertThat(retry.reconsumeTimes()).isEqualTo(attempt);
            assertThat(retry.storeTimeMillis()).isGreaterThanOrEqualTo(start + 50L * (attempt + 2));
            position = retry.position();
        }
        client.ok(sendBack(GROUP, position, 0, 2));

        RecordView dead = awaitMessage(client, DEAD, 0);
        assertThat(dead.reconsumeTimes()).isEqualTo(3);
        assertThat(dead.properties().toMap())
                .containsAllEntriesOf(Map.of(
                        "UNIQ_KEY",
                        "id",
                        "RETRY_TOPIC",
                        TOPIC,
                        "ORIGIN_MESSAGE_ID",
                        sent.text("msgId"),
                        "KEEL_DEAD_REASON",
                        "RETRIES_EXHAUSTED"));
    }

    @Test
    void theLargestMessageThatIsAcceptedCanBeDelayedRetriedAndDeadLettered() throws IOException {
        String topic = "t".repeat(Names.MAX_TOPIC_LENGTH);
        String group = "g".repeat(Names.MAX_GROUP_LENGTH);
        BrokerConfig config = config();
        start(config.withStore(config.store().with(new FileSizes(1 << 20, 1000, 100, 1000))));
        RawClient client = connect();
        IntFunction<String> properties = bytes -> "TIMER_DELAY_MS\0011\2big\1" + "x".repeat(bytes);
        String largest = properties.apply(
                largestAccepted(client, 40_000, size -> send("s", 0, properties.apply(size), new byte[1])));
        int bodyBytes =
                largestAccepted(client, 1 << 20, size -> send(topic.replace('t', 'u'), 0, largest, new byte[size]));
        client.ok(send(topic, 0, largest, new byte[bodyBytes]));

        client.ok(sendBack(group, awaitMessage(client, topic, 0).position(), 1, 1));
        client.ok(sendBack(group, awaitMessage(client, "%RETRY%" + group, 0).position(), 1, 1));

        RecordView dead = awaitMessage(client, "%DLQ%" + group, 0);
        assertThat(largest.length()).isGreaterThan(32_100);
        assertThat(dead.reconsumeTimes()).isEqualTo(2);
        assertThat(dead.bodyBytes()).isEqualTo(bodyBytes).isGreaterThan(1_000_000);
        assertThat(dead.properties().value("RETRY_TOPIC")).isEqualTo(topic);
        assertThat(largest).endsWith("big\1" + dead.properties().value("big"));
    }

    private static int largestAccepted(RawClient client, int above, IntFunction<Frame> send) throws IOException {
        int low = 1;
        for (int high = above; high - low > 1; ) {
            int size = (low + high) / 2;
            if (client.call(send.apply(size)).code() == 0) {
                low = size;
            } else {
                high = size;
            }
        }
        return low;
    }

    @Test
    void onlyAMessageThatAConsumerCouldHaveHadCanBeSentBack() throws IOException {
        RawClient client = connectWithTopic(1);
        long plain = positionIn(client.ok(send("plain")));
        long half = positionIn(client.ok(sendWith("half", "TRAN_MSG=true", "PGROUP=p")));

        for (long position : List.of(-1L, 0L, plain + 1, half, Long.MAX_VALUE)) {
            client.refused(sendBack(GROUP, position, -1, 16), 1, "no message");
        }
        client.refused(sendBack("../x", plain, -1, 16), ResponseCode.NO_SUCH_GROUP, "U+002E");
    }

    @Test
    void aConsumersOwnResendWaitsOrIsGivenUpByItsCountOrItsLock() throws IOException {
        RawClient client = connect();
        client.ok(PutTopicRequest.of(RETRIES, 1, "").encode());
        IntFunction<Frame> resend = attempts -> new SendRequest(
                        "CLIENT_INNER_PRODUCER", RETRIES, 4, 0, 0, 1, 0, "DELAY\0011\2TRAN_MSG\1true", attempts, false)
                .encode(new byte[1])
                .field("l", 2);

        client.ok(resend.apply(2));
        client.ok(resend.apply(3));
        client.ok(Frame.request(RequestCode.LOCK_QUEUES).body("""
                {"clientId":"c","consumerGroup":"billing","mqSet":[{"topic":"orders","brokerName":"broker-a","queueId":0}]}""".getBytes(UTF_8)));
        client.ok(resend.apply(1));

        assertThat(awaitMessage(client, RETRIES, 0).reconsumeTimes()).isEqualTo(2);
        assertThat(awaitMessage(client, DEAD, 0).reconsumeTimes()).isEqualTo(3);
        assertThat(awaitMessage(client, DEAD, 1).reconsumeTimes()).isEqualTo(1);
    }
}
