package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameWriter;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.keelmq.protocol.internal.request.OffsetResponse;
import io.keelmq.protocol.internal.request.PutTopicRequest;
import io.keelmq.protocol.internal.request.QueueRequest;
import io.keelmq.protocol.internal.request.SendRequest;
import io.keelmq.protocol.internal.request.SendResponse;
import io.keelmq.protocol.internal.request.TopicRequest;
import io.keelmq.store.internal.config.FlushMode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SendTest extends BrokerFixture {
    @ParameterizedTest
    @CsvSource({"310,JSON", "310,BINARY", "10,JSON", "10,BINARY"})
    void storesWhatWasSentWhereTheResponseSays(int code, HeaderEncoding encoding) throws IOException {
        RawClient client = connectWithTopic(1);
        Frame send = new SendRequest(
                        "shop",
                        TOPIC,
                        4,
                        0,
                        0x301,
                        1234,
                        77,
                        "UNIQ_KEY\1AB\2地址\1\"杭州\\\2POP_CK\1x\2DELAY\0010",
                        3,
                        false)
                .encode(code, new byte[] {0, -1});

        client.write(FrameWriter.encode(send.opaque(-9), encoding));
        Frame response = client.responseTo(send);
        RecordView record = stored(client).get(0);

        assertThat(SendResponse.decode(response))
                .isEqualTo(
                        new SendResponse(Host.of(broker().brokerAddress()).offsetId(record.position()), 0, 0, false));
        assertThat(response.find("transactionId")).isEqualTo("AB");
        assertThat(record.body()).containsExactly(0, -1);
        assertThat(List.of(record.sysFlag(), record.flag(), record.reconsumeTimes()))
                .containsExactly(0x301, 77, 3);
        assertThat(record.bornTimeMillis()).isEqualTo(1234);
        assertThat(record.properties().toMap())
                .isEqualTo(Map.of(
                        "UNIQ_KEY",
                        "AB",
                        "地址",
                        "\"杭州\\",
                        "DELAY",
                        "0",
                        "CLUSTER",
                        "DefaultCluster",
                        "MSG_REGION",
                        "DefaultRegion",
                        "TRACE_ON",
                        "true"));
    }

    @ParameterizedTest
    @EnumSource(FlushMode.class)
    void pipelinedSendsKeepTheirOrderWhileTheFirstCreatesTheTopic(FlushMode mode) throws IOException {
        start(config(true, 6, mode));
        RawClient client = connect();
        List<Frame> requests =
                new ArrayList<>(numbered(3000).stream().map(SendTest::send).toList());
        Frame max = new QueueRequest(TOPIC, 0).encode(RequestCode.MAX_OFFSET);
        requests.add(max);

        client.write(requests);

        for (int i = 0; i < 3000; i++) {
            assertThat(SendResponse.decode(client.responseTo(requests.get(i))).queueOffset())
                    .isEqualTo(i);
        }
        if (mode == FlushMode.ASYNC_FLUSH) {
            assertThat(OffsetResponse.decode(client.responseTo(max)).offset()).isEqualTo(3000);
        }
        assertThat(bodies(stored(client))).isEqualTo(numbered(3000));
        assertThat(TopicRoute.decode(client.ok(new TopicRequest(TOPIC).encode(RequestCode.ROUTE))
                                .body())
                        .queues())
                .containsExactly(new TopicRoute.Queues("broker-a", 4, 4, 6, 0));
    }

    @ParameterizedTest
    @EnumSource(FlushMode.class)
    void connectionsThatShareABatchEachGetTheirOwnResponses(FlushMode mode) throws IOException {
        start(config(true, 6, mode));
        RawClient reader = connectWithTopic(1);
        List<RawClient> clients = List.of(connect(), connect(), connect(), connect(), connect(), connect());
        List<Frame> sends = new ArrayList<>();
        for (String body : numbered(600)) {
            sends.add(clients.get(sends.size() % 6).start(send(body)));
        }

        Map<Long, String> acknowledged = new TreeMap<>();
        for (int i = 0; i < 600; i++) {
            acknowledged.put(
                    SendResponse.decode(clients.get(i % 6).responseTo(sends.get(i)))
                            .queueOffset(),
                    "message-" + i);
        }

        assertThat(bodies(stored(reader))).hasSize(600).containsExactlyElementsOf(acknowledged.values());
    }

    @Test
    void framesMayArriveInAnyPieces() throws IOException {
        RawClient client = connectWithTopic(1);
        RawClient sameLoop = List.of(connect(), connect()).get(1);
        Random random = new Random(5);
        ByteSink stream = new ByteSink();
        numbered(40).forEach(body -> stream.put(FrameWriter.encode(send(body).oneWay(), HeaderEncoding.JSON)));

        for (int at = 0; at < stream.length(); ) {
            int end = Math.min(stream.length(), at + 1 + random.nextInt(random.nextBoolean() ? 4 : 300));
            client.write(Arrays.copyOfRange(stream.bytes(), at, end));
            sameLoop.responsesSoFar(); // lets the piece be read on its own, and overwrites the shared read buffer
            at = end;
        }

        assertThat(bodies(stored(client))).isEqualTo(numbered(40));
        assertThat(client.responsesSoFar()).isEmpty();
    }

    @Test
    void oneWaySendsAreStoredThoughTheProducerHangsUpAtOnce() throws IOException {
        try (RawClient producer = connect()) {
            producer.write(
                    numbered(500).stream().map(body -> send(body).oneWay()).toList());
        }

        RawClient client = connect();
        await().until(() -> maxOffset(client) == 500);
        assertThat(bodies(stored(client))).isEqualTo(numbered(500));
    }

    @Test
    void aBatchBecomesConsecutiveMessagesWithTheirOwnProperties() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(send("before"));

        SendResponse response = SendResponse.decode(client.ok(batch("a", "bb", "ccc")));
        List<RecordView> records = stored(client).subList(1, 4);

        Host host = Host.of(broker().brokerAddress());
        assertThat(response.queueOffset()).isEqualTo(1);
        assertThat(response.offsetIds())
                .isEqualTo(records.stream()
                        .map(record -> host.offsetId(record.position()))
                        .collect(Collectors.joining(",")));
        assertThat(bodies(records)).containsExactly("a", "bb", "ccc");
        assertThat(records).extracting(RecordView::flag).containsExactly(1, 2, 3);
        assertThat(records.get(1).properties().toMap()).isEqualTo(Map.of("KEYS", "bb"));
    }

    @Test
    void theLargestBodyComesBackWhole() throws IOException {
        RawClient client = connectWithTopic(1);
        byte[] body = new byte[4 << 20];
        new Random(1).nextBytes(body);

        client.ok(send(TOPIC, 0, "", body));

        assertThat(Arrays.equals(stored(client).get(0).body(), body)).isTrue();
    }

    @Test
    void theBrokerFillsInAQueueAndAUniqueKey() throws IOException {
        RawClient client = connectWithTopic(1);

        Frame response = client.ok(send(TOPIC, -1, "", new byte[1]));

        assertThat(stored(client).get(0).properties().value(PropertyName.UNIQ_KEY))
                .matches("[0-9A-F]{32}")
                .isEqualTo(response.find("transactionId"));
    }

    @Test
    void aSendFollowsChangesOfItsTopic() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(send("first"));

        client.ok(new PutTopicRequest(TOPIC, 1, 1, 4, "SINGLE_TAG", 0, false, "").encode());
        client.refused(send("read-only"), ResponseCode.NO_PERMISSION, "read-only");
        client.ok(new TopicRequest(TOPIC).encode(RequestCode.DELETE_TOPIC));
        client.ok(send("created anew"));

        assertThat(bodies(stored(client))).containsExactly("created anew");
    }

    @Test
    void aBuiltInTopicTakesMessagesWithoutAutoCreation() throws IOException {
        start(config(false, 6, FlushMode.ASYNC_FLUSH));
        RawClient client = connect();

        client.ok(send("RMQ_SYS_TRACE_TOPIC", 0, "", new byte[1]));

        client.refused(send("no topic"), ResponseCode.NO_SUCH_TOPIC, "autoCreateTopicEnable is false");
        client.refused(new TopicRequest("TBW102").encode(RequestCode.ROUTE), ResponseCode.NO_SUCH_TOPIC, "TBW102");
    }

    @Test
    void aReadOnlyBrokerRefusesSendsAndSaysSoInItsRoutes() throws IOException {
        start(config(true, 4, FlushMode.ASYNC_FLUSH));
        RawClient client = connectWithTopic(1);

        client.refused(send("no"), ResponseCode.NO_PERMISSION, "brokerPermission is 4");
        assertThat(TopicRoute.decode(client.ok(new TopicRequest(TOPIC).encode(RequestCode.ROUTE))
                                .body())
                        .queues()
                        .get(0)
                        .perm())
                .isEqualTo(4);
    }
}
