package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.TopicRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PopTest extends BrokerFixture {
    private static final long LONG = 60_000;

    private static Frame pop(int max, long invisibleMillis, long pollMillis) {
        return Frame.request(RequestCode.POP)
                .field("consumerGroup", GROUP)
                .field("topic", TOPIC)
                .field("queueId", -1)
                .field("maxMsgNums", max)
                .field("invisibleTime", invisibleMillis)
                .field("pollTime", pollMillis)
                .field("initMode", 0);
    }

    private static Frame ordered(long invisibleMillis, long pollMillis) {
        return pop(2, invisibleMillis, pollMillis).field("order", true);
    }

    /** For a message of queue 0, with the handle that a client would build. */
    private static Frame about(int code, Frame popped, String topic, long offset) {
        return Frame.request(code)
                .field("consumerGroup", GROUP)
                .field("topic", topic)
                .field("queueId", 0)
                .field("offset", offset)
                .field(
                        "extraInfo",
                        "0 %s %s %s 0 broker-a 0 %d"
                                .formatted(
                                        popped.text("popTime"),
                                        popped.text("invisibleTime"),
                                        popped.text("reviveQid"),
                                        offset));
    }

    private static Frame ack(Frame popped, long offset) {
        return about(RequestCode.ACK, popped, TOPIC, offset);
    }

    private static Frame json(int code, String body) {
        return Frame.request(code).body(body.replace('\'', '"').getBytes(UTF_8));
    }

    private RawClient connectWith(String... bodies) throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(batch(bodies));
        return client;
    }

    @Test
    void onlyWhatIsNotAcknowledgedComesAgainAlsoAfterARestart() throws IOException {
        RawClient client = connectWith("a", "b", "c", "d");
        Frame popped = client.ok(pop(32, 2500, 0));
        assertThat(popped.fields())
                .containsEntry("startOffsetInfo", "0 0 0")
                .containsEntry("msgOffsetInfo", "0 0 0,1,2,3");
        client.ok(json(
                RequestCode.BATCH_ACK,
                "{'acks':[{'c':'billing','t':'orders','r':'0','q':0,'so':0,'rq':0,'pt':" + popped.text("popTime")
                        + ",'b':'BQ=='}]}"));

        client = restart();
        client.ok(ack(popped, 3));
        client.ok(ack(popped, 3));
        Frame again = client.ok(pop(32, LONG, 15_000));

        assertThat(records(again)).singleElement().satisfies(record -> {
            assertThat(body(record)).isEqualTo("b");
            assertThat(record.topic()).isEqualTo(TOPIC);
            assertThat(record.reconsumeTimes()).isEqualTo(1);
            assertThat(record.storeTimeMillis()).isGreaterThanOrEqualTo(popped.int64("popTime") + 2500);
        });
        assertThat(new String(again.body(), UTF_8))
                .contains("POP_CK\0010 " + again.text("popTime") + " 60000 0 2 broker-a 0 0");
        assertThat(client.call(pop(32, LONG, 100)).code()).isEqualTo(ResponseCode.POP_TIMEOUT);
        client.refused(ack(popped, 99), ResponseCode.NO_MESSAGE, "outside");
    }

    @Test
    void aChangedInvisibleTimeReplacesTheOldOne() throws IOException {
        RawClient client = connectWith("soon", "counted");
        Frame popped = client.ok(pop(32, LONG, 0));

        client.ok(about(RequestCode.CHANGE_INVISIBLE_TIME, popped, TOPIC, 0)
                .field("invisibleTime", 1)
                .field("suspend", true));
        assertThat(records(client.ok(pop(32, LONG, 15_000))))
                .singleElement()
                .returns("soon", PopTest::body)
                .returns(0, RecordView::reconsumeTimes);
        client.refused(
                about(RequestCode.CHANGE_INVISIBLE_TIME, popped, TOPIC, 0).field("invisibleTime", 1), 208, "run out");

        Frame extended = client.ok(
                about(RequestCode.CHANGE_INVISIBLE_TIME, popped, TOPIC, 1).field("invisibleTime", LONG));
        client.ok(about(RequestCode.CHANGE_INVISIBLE_TIME, extended, TOPIC, 1).field("invisibleTime", 1));
        assertThat(records(client.ok(pop(32, LONG, 15_000))))
                .singleElement()
                .returns("counted", PopTest::body)
                .returns(1, RecordView::reconsumeTimes);
    }

    @Test
    void afterTheGroupsLimitAMessageIsADeadLetter() throws IOException {
        RawClient client = connectWith("poison");
        client.ok(json(RequestCode.PUT_GROUP, "{'groupName':'billing','retryMaxTimes':1}"));

        client.ok(pop(1, 1, 0));
        client.ok(pop(1, 1, 15_000));

        assertThat(awaitMessage(client, "%DLQ%" + GROUP, 0).reconsumeTimes()).isEqualTo(2);
        assertThat(client.call(pop(1, 1, 0)).code()).isEqualTo(ResponseCode.POP_TIMEOUT);
    }

    @Test
    void waitingPopsShareWhatArrivesAndEachMessageGoesToOne() throws IOException {
        RawClient producer = connectWithTopic(1);
        List<RawClient> workers = List.of(connect(), connect(), connect());
        List<Frame> pops = new ArrayList<>();
        for (RawClient worker : workers) {
            pops.add(worker.start(pop(1, LONG, 15_000).field("exp", "wanted")));
            assertThat(worker.responsesSoFar()).isEmpty();
        }

        producer.write(List.of(tagged("other"), tagged("wanted"), tagged("wanted"), tagged("wanted")));

        List<Long> offsets = new ArrayList<>();
        for (int i = 0; i < workers.size(); i++) {
            records(workers.get(i).responseTo(pops.get(i))).forEach(record -> offsets.add(record.queueOffset()));
        }
        assertThat(offsets).containsExactlyInAnyOrder(1L, 2L, 3L);
    }

    @Test
    void aMemberThatStopsReadingDoesNotKeepMessagesFromTheOthers() throws IOException {
        RawClient producer = connectWithTopic(1);
        RawClient frozen = connect();
        RawClient healthy = connect();
        int count = 24;
        for (int i = 0; i < count; i++) {
            frozen.start(pop(1, LONG, LONG));
            assertThat(frozen.call(pop(1, LONG, 0)).code()).isEqualTo(ResponseCode.POP_TIMEOUT);
        }
        Frame last = healthy.start(pop(1, LONG, LONG));
        assertThat(healthy.call(pop(1, LONG, 0)).code()).isEqualTo(ResponseCode.POP_TIMEOUT);

        for (int i = 0; i < count; i++) {
            producer.ok(send(TOPIC, 0, "", new byte[1 << 20]));
        }

        assertThat(records(healthy.responseTo(last))).hasSize(1);
    }

    @Test
    void aTopicThatIsCreatedAgainInheritsNoRetries() throws IOException {
        String retries = "%RETRY%" + GROUP + "+" + TOPIC;
        RawClient client = connectWith("in flight", "unread");
        client.ok(pop(2, 1, 0));
        awaitMessage(client, retries, 1);
        client.ok(pop(1, LONG, 0));

        client.ok(new TopicRequest(TOPIC).encode(RequestCode.DELETE_TOPIC));
        client = connectWith("new");

        assertThat(bodies(records(client.ok(pop(32, 1, 15_000))))).containsExactly("new");
        assertThat(bodies(records(client.ok(pop(32, LONG, 15_000))))).containsExactly("new");
    }

    @Test
    void anOrderedQueueYieldsNothingMoreUntilAllIsAcknowledged() throws IOException {
        RawClient client = connectWith("a", "b", "c");
        Frame first = client.ok(ordered(LONG, 0).field("attemptId", "one"));
        assertThat(first.int32("reviveQid")).isEqualTo(999);

        client = restart();
        assertThat(client.call(ordered(LONG, 0)).code()).isEqualTo(ResponseCode.POP_TIMEOUT);
        Frame repeated = client.ok(ordered(LONG, 0).field("attemptId", "one"));
        assertThat(bodies(records(repeated))).containsExactly("a", "b");
        assertThat(repeated.text("orderCountInfo")).isEqualTo("0 0 0");
        Frame next = client.start(ordered(LONG, 15_000));
        client.ok(ack(repeated, 1));
        assertThat(client.responsesSoFar()).isEmpty();
        client.ok(ack(repeated, 0));

        assertThat(bodies(records(client.responseTo(next)))).containsExactly("c");
    }

    @Test
    void anOrderedMessageComesAgainInPlaceAndOnlyTheFirstIsGivenUp() throws IOException {
        RawClient client = connectWith("poison", "fine");
        client.ok(json(RequestCode.PUT_GROUP, "{'groupName':'billing','retryMaxTimes':1}"));
        client.ok(ordered(100, 0));

        Frame again = client.ok(ordered(100, 15_000));
        assertThat(bodies(records(again))).containsExactly("poison", "fine");
        assertThat(again.text("orderCountInfo")).isEqualTo("0 qo0%0 1;0 qo0%1 1;0 0 1");

        assertThat(bodies(records(client.ok(ordered(LONG, 15_000))))).containsExactly("fine");
        assertThat(body(awaitMessage(client, "%DLQ%" + GROUP, 0))).isEqualTo("poison");
    }

    @Test
    void theModeIsKeptAndDecidesTheAssignment() throws IOException {
        RawClient client = connectWithTopic(5);
        assertThat(assigned(join(client, "a", "b", "c"), "b", "AVG")).isEqualTo("PULL [2, 3]");
        assertThat(assigned(client, "b", "AVG_BY_CIRCLE")).isEqualTo("PULL [1, 4]");
        client.ok(json(
                RequestCode.SET_REQUEST_MODE,
                "{'consumerGroup':'billing','topic':'orders','mode':'POP','popShareQueueNum':1}"));

        client = join(restart(), "a", "b", "c");
        assertThat(assigned(client, "c", "AVG")).isEqualTo("POP [0, 1, 4]");
        client.ok(json(RequestCode.SET_REQUEST_MODE, "{'consumerGroup':'billing','topic':'orders','mode':'POP'}"));
        assertThat(assigned(client, "c", "AVG")).isEqualTo("POP [-1]");
        client.refused(
                json(RequestCode.SET_REQUEST_MODE, "{'consumerGroup':'billing','topic':'none','mode':'POP'}"),
                17,
                "none");
    }

    private RawClient join(RawClient client, String... ids) throws IOException {
        for (String id : ids) {
            connect()
                    .ok(new Heartbeat(id, List.of(), List.of(new Heartbeat.ConsumerData(GROUP, true, false, List.of())))
                            .encode());
        }
        return client;
    }

    private static String assigned(RawClient client, String id, String strategy) throws IOException {
        Frame response = client.ok(json(
                RequestCode.ASSIGNMENT,
                "{'clientId':'" + id + "','consumerGroup':'billing','topic':'orders','strategyName':'" + strategy
                        + "'}"));
        List<JSONObject> all = JSON.parseObject(response.body()).getList("messageQueueAssignments", JSONObject.class);
        return all.get(0).getString("mode") + " "
                + all.stream()
                        .map(one -> one.getJSONObject("messageQueue").get("queueId"))
                        .toList();
    }

    @Test
    void aPopWithBadFieldsIsRefused() throws IOException {
        RawClient client = connectWith("a");
        client.refused(pop(0, LONG, 0), 29, "maxMsgNums");
        client.refused(pop(1, Long.MAX_VALUE, 0), 29, "invisibleTime");
        client.refused(pop(1, LONG, 0).field("queueId", 7), 29, "no queue 7");
        client.refused(pop(1, LONG, 0).field("consumerGroup", "a@b"), 26, "U+0040");
        client.refused(ack(client.ok(pop(1, LONG, 0)), 0).field("extraInfo", "nonsense"), 1, "extraInfo");
    }
}
