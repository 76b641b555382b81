package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameWriter;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Tests the requests that RocketMQ's admin tool sends. */
class MqadminTest extends BrokerFixture {
    private static String text(Frame response) {
        return new String(response.body(), UTF_8);
    }

    private static Frame set(String lines) {
        return Frame.request(RequestCode.SET_BROKER_CONFIG).body(lines.getBytes(UTF_8));
    }

    private static Frame ofGroup(int code) {
        return Frame.request(code)
                .field("consumerGroup", GROUP)
                .field("group", GROUP)
                .field("topic", TOPIC);
    }

    @Test
    void settingsChangeAllOrNoneAndSizesComeInBytes() throws IOException {
        RawClient client = connectWithTopic(1);
        client.refused(
                set("brokerPermission=4\nstorePathRootDir=elsewhere"), ResponseCode.NO_PERMISSION, "needs a restart");
        client.ok(send("still writable"));

        client.ok(set("brokerPermission=4\r\nmaxLogBytes=1G\n"));
        client.refused(send("refused"), ResponseCode.NO_PERMISSION, "");
        assertThat(text(client.ok(Frame.request(RequestCode.BROKER_CONFIG))).lines())
                .contains("maxMessageSize=4194304", "maxLogBytes=1073741824", "brokerPermission=4");
    }

    @Test
    void tellsWhereTopicsAndGroupsStand() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(batch("a", "b", "c"));
        assertThat(stored(client)).hasSize(3);
        client.ok(commit(1));

        assertThat(text(client.ok(ofGroup(RequestCode.TOPIC_OFFSETS)))).contains("\"maxOffset\":3", "\"minOffset\":0");
        assertThat(text(client.ok(ofGroup(RequestCode.GROUP_PROGRESS))))
                .contains("\"brokerOffset\":3", "\"consumerOffset\":1");
        assertThat(text(client.ok(ofGroup(RequestCode.GROUPS_OF_TOPIC)))).isEqualTo("{\"groupList\":[\"billing\"]}");
        assertThat(text(client.ok(ofGroup(RequestCode.TOPICS_OF_GROUP)))).isEqualTo("{\"topicList\":[\"orders\"]}");
        assertThat(text(client.ok(Frame.request(RequestCode.BROKER_RUNTIME))))
                .contains("\"msgPutTotalTodayNow\":\"3\"");
        Frame entries = ofGroup(RequestCode.QUEUE_ENTRIES)
                .field("queueId", 0)
                .field("index", 1)
                .field("count", 9);
        assertThat(JSONObject.parseObject(text(client.ok(entries))).getJSONArray("queueData"))
                .hasSize(2);
    }

    @Test
    void listsMembersAndPassesAQuestionOnToOne() throws IOException {
        RawClient tool = connectWithTopic(1);
        tool.refused(ofGroup(RequestCode.CONSUMERS), ResponseCode.CONSUMER_NOT_ONLINE, "no running member");
        RawClient consumer = connect();
        consumer.ok(member("a", "paid"));
        assertThat(text(tool.ok(ofGroup(RequestCode.CONSUMERS)))).contains("\"clientId\":\"a\"", "paid");
        tool.refused(ofGroup(RequestCode.RUNNING_INFO).field("clientId", "b"), ResponseCode.SYSTEM_ERROR, "client id");

        Frame question = tool.start(ofGroup(RequestCode.RUNNING_INFO).field("clientId", "a"));
        Frame passedOn = consumer.next(frame -> !frame.isResponse() && frame.code() == RequestCode.RUNNING_INFO);
        consumer.write(FrameWriter.encode(
                Frame.success().opaque(passedOn.opaque()).body("{}".getBytes(UTF_8)), HeaderEncoding.JSON));
        assertThat(text(tool.responseTo(question))).isEqualTo("{}");
    }
}
