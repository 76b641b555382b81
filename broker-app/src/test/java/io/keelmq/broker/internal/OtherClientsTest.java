package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.BatchAck;
import io.keelmq.protocol.internal.body.LockedQueues;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.ConsumerGroupRequest;
import io.keelmq.protocol.internal.request.GroupConfigRequest;
import io.keelmq.protocol.internal.request.PopSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests requests as RocketMQ's C++, Python and Go clients write them, and the other spellings that RocketMQ accepts.
 */
class OtherClientsTest extends BrokerFixture {
    /** Backticks stand for double quotes. */
    private static Frame json(int code, String body) {
        return Frame.request(code).body(body.replace('`', '"').getBytes(UTF_8));
    }

    private static JSONObject bodyOf(Frame response) {
        return JSON.parseObject(response.body());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "`consumeType`:0,`messageModel`:0,`consumeFromWhere`:4,`subscriptionDataSet`:[{`topic`:`orders`,`subVersion`:`12`}]",
                "`consumeType`:`0`,`messageModel`:`0`,`consumeFromWhere`:`4`,`subscriptionDataSet`:[null,{`topic`:`orders`,`subVersion`:12.0}]",
                "`ConsumeType`:`consume_actively`,`message_model`:`BroadCasting`,`consumeFromWhere`:4.0,`subscriptionDataSet`:{'topic':'orders','subVersion':'1.2e1','subString':null},"
            })
    void aHeartbeatMaySpellItsValuesInAnyWay(String fields) throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(json(
                RequestCode.HEARTBEAT,
                "{`clientID`:7,`producerDataSet`:null,`consumerDataSet`:[{`groupName`:`billing`," + fields + "}]}\n"));

        JSONObject group = bodyOf(client.ok(new ConsumerGroupRequest(GROUP).encode(RequestCode.CONSUMERS)));
        assertThat(group)
                .containsEntry("consumeType", "CONSUME_ACTIVELY")
                .containsEntry("messageModel", "BROADCASTING")
                .containsEntry("consumeFromWhere", "CONSUME_FROM_FIRST_OFFSET");
        assertThat(group.getJSONObject("subscriptionTable").getJSONObject(TOPIC))
                .containsEntry("subVersion", 12);
    }

    @Test
    void soMayTheOtherBodies() throws IOException {
        RawClient client = connectWithTopic(2);
        client.ok(member("a", "*"));

        Frame locked = client.ok(
                json(
                        RequestCode.LOCK_QUEUES,
                        "{`clientID`:`a`,`consumerGroup`:`billing`,`mqSet`:[{`topic`:`orders`,`queueId`:`1`},{`topic`:`orders`}]}"));
        assertThat(LockedQueues.decode(locked.body()).queues())
                .map(MessageQueue::queueId)
                .containsExactly(1, 0);

        client.ok(json(
                RequestCode.PUT_GROUP,
                "{`groupName`:5,`consumeEnable`:0,`consumeBroadcastEnable`:`Y`,`retryMaxTimes`:`3`}"));
        assertThat(bodyOf(client.ok(new GroupConfigRequest("5").encode())))
                .containsEntry("consumeEnable", false)
                .containsEntry("consumeBroadcastEnable", true)
                .containsEntry("retryMaxTimes", 3);

        client.ok(json(
                RequestCode.SET_REQUEST_MODE,
                "{`consumerGroup`:`billing`,`topic`:`orders`,`mode`:1,`popShareQueueNum`:`0`}"));
        assertThat(client.ok(json(
                                RequestCode.ASSIGNMENT,
                                "{`clientId`:`a`,`consumerGroup`:`billing`,`topic`:`orders`,`messageModel`:1}"))
                        .body())
                .asString(UTF_8)
                .contains("POP");

        assertThat(BatchAck.decode(json(
                                0,
                                "{`acks`:[{`consumerGroup`:`g`,`t`:`t`,`retry`:1,`q`:`2`,`so`:`3`,`popTime`:5,`bitSet`:`BQ==`}]}")
                        .body()))
                .containsExactly(
                        new BatchAck("g", "t", PopSource.of("1"), 2, 3, BitSet.valueOf(new byte[] {5}), 5, false));
    }

    @ParameterizedTest
    @ValueSource(strings = {"`x`", "`1e999999999`", "`1e-999999999`", "99999999999", "{`a`:1}"})
    void whatIsNoNumberIsStillRefused(String value) throws IOException {
        connect()
                .refused(
                        json(
                                RequestCode.LOCK_QUEUES,
                                "{`clientId`:`a`,`consumerGroup`:`g`,`mqSet`:[{`topic`:`t`,`queueId`:" + value + "}]}"),
                        ResponseCode.SYSTEM_ERROR,
                        "queueId");
    }

    @Test
    void headersMayHaveNullsEmptyNumbersAndATrailingComma() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(send("one").field("j", ""));
        assertThat(maxOffset(client)).isEqualTo(1);

        byte[] header = "{`code`:30.0,`flag`:null,`opaque`:`77`,`extFields`:{`topic`:`orders`,`queueId`:0},}"
                .replace('`', '"')
                .getBytes(UTF_8);
        client.write(ByteBuffer.allocate(8 + header.length)
                .putInt(4 + header.length)
                .putInt(header.length)
                .put(header)
                .array());

        assertThat(client.next(frame -> frame.opaque() == 77).int64("offset")).isEqualTo(1);
        assertThat(records(client.ok(pull(0, 0, "*").field("subVersion", "")))).hasSize(1);
    }
}
