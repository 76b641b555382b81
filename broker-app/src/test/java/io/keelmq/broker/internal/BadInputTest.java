package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordWriter;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.BatchBody;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameWriter;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.keelmq.protocol.internal.request.OffsetAtTimeRequest;
import io.keelmq.protocol.internal.request.QueryOffsetRequest;
import io.keelmq.protocol.internal.request.QueueRequest;
import io.keelmq.protocol.internal.request.SendResponse;
import io.keelmq.protocol.internal.request.TopicRequest;
import io.keelmq.protocol.internal.request.ViewMessageRequest;
import io.keelmq.store.internal.config.FileSizes;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class BadInputTest extends BrokerFixture {
    private static Frame with(String properties) {
        return send(TOPIC, 0, properties, new byte[1]);
    }

    private static Frame to(String topic) {
        return send(topic, 0, "", new byte[1]);
    }

    @Test
    void aBadSendIsRefusedWithItsCauseAndStoresNothing() throws IOException {
        RawClient client = connectWithTopic(2);

        client.refused(to("../escape"), 29, "U+002E");
        client.refused(to("n".repeat(128)), 29, "limit is 127");
        client.refused(to(""), 29, "empty");
        client.refused(to("SCHEDULE_TOPIC_XXXX"), 16, "takes no sends");
        client.refused(to(Names.STATE_TOPIC), 16, "takes no sends");
        client.refused(to("absent").field("c", TOPIC), 17, "template");
        client.refused(send(TOPIC, 2, "", new byte[1]), 29, "no queue 2");
        client.refused(send(TOPIC, 0, "", new byte[0]), 1, "no body");
        client.refused(send(TOPIC, 0, "", new byte[(4 << 20) + 1]), 13, "maxMessageSize");
        client.refused(with("a\1" + "x".repeat(40_000)), 13, "properties");
        client.refused(with("a\1" + "x".repeat(RecordWriter.MAX_PROPERTIES_BYTES - 10)), 13, "properties");
        client.refused(with("DELAY\1soon"), 13, "DELAY");
        client.refused(send("x").field("e", "one"), 1, "queueId is not a whole number");
        client.refused(Frame.request(RequestCode.SEND).body(new byte[1]), 1, "topic is missing");

        assertThat(maxOffset(client)).isZero();
    }

    @Test
    void aMessageThatIsMeantToWaitIsNeverStoredAsAnOrdinaryOne() throws IOException {
        RawClient client = connectWithTopic(1);
        ByteSink delayedEntry = new ByteSink();
        BatchBody.write(delayedEntry, 0, new byte[1], "DELAY\0013");

        for (String waiting :
                List.of("TIMER_DELAY_SEC\001900", "TIMER_DELAY_MS\001900000", "TRAN_MSG\1true\2PGROUP\1p")) {
            client.ok(with(waiting));
            client.refused(batch("a").field("i", waiting), ResponseCode.MESSAGE_ILLEGAL, "a batch cannot hold");
        }
        client.refused(batch().body(delayedEntry.toArray()), ResponseCode.MESSAGE_ILLEGAL, "a batch cannot hold");
        for (int halfOrRolledBack : List.of(4, 12)) {
            client.refused(with("").field("f", halfOrRolledBack), ResponseCode.MESSAGE_ILLEGAL, "TRAN_MSG");
        }

        assertThat(maxOffset(client)).isZero();
    }

    @Test
    void aBodyOverTheLimitIsRefusedBeforeItArrivesAndThenSkipped() throws IOException {
        RawClient client = connectWithTopic(1);
        Frame huge = send(TOPIC, 0, "", new byte[15 << 20]);
        byte[] bytes = FrameWriter.encode(huge, HeaderEncoding.JSON);

        for (int[] pieces : new int[][] {{0, 1000}, {20, 1000}}) {
            client.write(Arrays.copyOf(bytes, pieces[0]));
            connect().responsesSoFar(); // lets that piece be read on its own
            client.write(Arrays.copyOfRange(bytes, pieces[0], pieces[1]));
            assertThat(client.responseTo(huge).code()).isEqualTo(13);
            client.write(new ByteSink()
                    .put(bytes, pieces[1], bytes.length)
                    .put(FrameWriter.encode(send("next").oneWay(), HeaderEncoding.JSON))
                    .toArray());
        }

        assertThat(bodies(stored(client))).containsExactly("next", "next");
    }

    @Test
    void aRefusedSendCreatesNoTopic() throws IOException {
        RawClient client = connect();

        client.refused(send(TOPIC, 4, "", new byte[1]), 29, "no queue 4");
        client.refused(batch().body(new byte[5]), 13, "batch");

        client.refused(new TopicRequest(TOPIC).encode(RequestCode.ROUTE), 17, "does not exist");
    }

    @Test
    void aBrokenBatchLeavesNothingBetweenItsNeighbours() throws IOException {
        RawClient client = connectWithTopic(1);
        byte[] entries = batch("lost", "cut").body();
        Frame broken = batch().field("i", "UNIQ_KEY\1broken").body(Arrays.copyOf(entries, entries.length - 1));
        Frame after = send(TOPIC, 0, "UNIQ_KEY\1after", "after".getBytes(UTF_8));

        client.write(List.of(send("before"), broken, after));

        assertThat(client.responseTo(broken).code()).isEqualTo(13);
        assertThat(client.responseTo(after).fields())
                .containsEntry("queueOffset", "1")
                .containsEntry("transactionId", "after");
        assertThat(bodies(stored(client))).containsExactly("before", "after");
    }

    @Test
    void aBatchIsLimitedToWhatItsResponseCanList() throws IOException {
        RawClient client = connectWithTopic(1);

        client.refused(batch(Collections.nCopies(31_713, "x").toArray(String[]::new)), 13, "at most 31712 messages");
        Frame largest = client.ok(batch(Collections.nCopies(31_712, "x").toArray(String[]::new)));

        assertThat(SendResponse.decode(largest).offsetIds().split(",", -1)).hasSize(31_712);
    }

    @Test
    void aMessageThatFitsNoLogFileIsRefused() throws IOException {
        start(config().withStore(config().store().with(new FileSizes(1 << 20, 1000, 100, 1000))));
        RawClient client = connectWithTopic(1);

        assertThat(client.call(send(TOPIC, 0, "", new byte[1 << 20])).code()).isEqualTo(13);
        assertThat(SendResponse.decode(client.ok(send("small"))).queueOffset()).isZero();
    }

    @Test
    void bytesThatAreNoFrameCloseOnlyTheirOwnConnection() throws IOException {
        RawClient bystander = connectWithTopic(1);
        List<String> garbage = List.of(
                "01000000",
                "FFFFFFFF",
                "00000000",
                "0000000807000000",
                "00000008000000FF00000000",
                "00000008000000047B226364",
                "000000080100000400010203",
                "160301020001000102",
                "474554202F20485454502F312E310D0A");

        for (String hex : garbage) {
            RawClient client = connect();
            Frame sound = send("sound");
            client.write(new ByteSink()
                    .put(FrameWriter.encode(sound, HeaderEncoding.JSON))
                    .put(HexFormat.of().parseHex(hex))
                    .toArray());
            assertThat(client.responseTo(sound).code()).isZero();
            client.awaitClosedByBroker();
        }

        assertThat(maxOffset(bystander)).isEqualTo(garbage.size());
    }

    @Test
    void otherBadRequestsGetAResponseAndTheConnectionStays() throws IOException {
        RawClient client = connectWithTopic(1);

        client.write(List.of(Frame.request(9999).oneWay(), Frame.success()));
        client.refused(Frame.request(9999), 3, "request code 9999");
        client.refused(Frame.request(RequestCode.PULL), 1, "is missing");
        client.refused(Frame.request(RequestCode.HEARTBEAT).body("{".getBytes(UTF_8)), 1, "not a JSON object");
        client.refused(
                Frame.request(RequestCode.LOCK_QUEUES).body("[".repeat(99).getBytes(UTF_8)), 1, "nested");
        client.refused(Frame.request(RequestCode.HEARTBEAT).body(new byte[3 << 20]), 1, "limit");
        client.refused(new Heartbeat("a\nb", List.of(), List.of()).encode(), 29, "client id");
        client.refused(pull(0, 0, "*").field("topic", "absent"), 17, "absent");
        client.refused(pull(0, 0, "*").field("queueId", -1), 29, "no queue -1");
        client.refused(pull(0, 0, "*").field("consumerGroup", "a.b"), 26, "U+002E");
        client.refused(new ViewMessageRequest(null, -1).encode(), 1, "no message");
        client.refused(new ViewMessageRequest(null, 0).encode(), 1, "no message");

        assertThat(client.responsesSoFar()).isEmpty();
    }

    @Test
    void aQueueThatCannotExistIsEmpty() throws IOException {
        RawClient client = connectWithTopic(1);

        for (QueueRequest queue : List.of(
                new QueueRequest("../x", 0), new QueueRequest(TOPIC, -1), new QueueRequest(TOPIC, Integer.MAX_VALUE))) {
            assertThat(client.ok(queue.encode(RequestCode.MAX_OFFSET)).find("offset"))
                    .isEqualTo("0");
            assertThat(client.ok(queue.encode(RequestCode.MIN_OFFSET)).find("offset"))
                    .isEqualTo("0");
            assertThat(client.ok(queue.encode(RequestCode.EARLIEST_STORE_TIME)).find("timestamp"))
                    .isEqualTo("-1");
            assertThat(client.ok(new OffsetAtTimeRequest(queue.topic(), queue.queueId(), 1, false).encode())
                            .find("offset"))
                    .isEqualTo("0");
            client.refused(
                    new QueryOffsetRequest(GROUP, queue.topic(), queue.queueId(), true).encode(), 22, "no offset");
        }
    }
}
