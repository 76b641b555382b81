package io.keelmq.protocol.internal.body;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.common.internal.json.UntrustedJson;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.ByteSink;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BodiesTest {
    private static final BrokerData BROKER =
            new BrokerData("DefaultCluster", "broker-a", Map.of(0L, "127.0.0.1:10911"));

    private static byte[] json(String text) {
        return text.replace('\'', '"').getBytes(UTF_8);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "'0'"})
    void readsARouteWithBareOrQuotedIds(String id) {
        TopicRoute route = TopicRoute.decode(
                json(
                        "{'brokerDatas':[{'brokerAddrs':{" + id + ":'127.0.0.1:10911'},'brokerName':'broker-a',"
                                + "'cluster':'DefaultCluster','enableActingMaster':false}],'filterServerTable':{},'queueDatas':"
                                + "[{'brokerName':'broker-a','perm':6,'readQueueNums':4,'topicSysFlag':0,'writeQueueNums':2}]}"));

        assertThat(route)
                .isEqualTo(new TopicRoute(List.of(BROKER), List.of(new TopicRoute.Queues("broker-a", 4, 2, 6, 0))));
        assertThat(TopicRoute.decode(route.encode())).isEqualTo(route);
    }

    @Test
    void readsRocketMqsHeartbeat() {
        Heartbeat heartbeat = Heartbeat.decode(
                json(
                        "{'clientID':'127.0.0.1@c5','heartbeatFingerprint':0,'withoutSub':false,"
                                + "'producerDataSet':[{'groupName':'CLIENT_INNER_PRODUCER'}],'consumerDataSet':[{'groupName':'cg','consumeType':'CONSUME_PASSIVELY',"
                                + "'messageModel':'CLUSTERING','consumeFromWhere':'CONSUME_FROM_LAST_OFFSET','unitMode':false,'subscriptionDataSet':[{'topic':'T',"
                                + "'subString':'TagA || TagB','expressionType':'TAG','tagsSet':['TagA','TagB'],'codeSet':[2598919,2598920],'subVersion':1798175855334}]}]}"));

        assertThat(heartbeat)
                .isEqualTo(new Heartbeat(
                        "127.0.0.1@c5",
                        List.of("CLIENT_INNER_PRODUCER"),
                        List.of(new Heartbeat.ConsumerData(
                                "cg",
                                true,
                                false,
                                List.of(new Subscription("T", "TagA || TagB", "TAG", 1798175855334L))))));
        assertThat(Heartbeat.decode(heartbeat.encode().body())).isEqualTo(heartbeat);
    }

    @Test
    void theOtherBodiesRoundTrip() {
        QueueLockRequest lock = new QueueLockRequest("g", "c", List.of(new MessageQueue("t", "b", 1)));

        assertThat(QueueLockRequest.decode(lock.encode(RequestCode.LOCK_QUEUES).body()))
                .isEqualTo(lock);
        assertThat(LockedQueues.decode(new LockedQueues(lock.queues()).encode()).queues())
                .isEqualTo(lock.queues());
        assertThat(ClusterInfo.decode(new ClusterInfo(List.of(BROKER)).encode()).brokers())
                .containsExactly(BROKER);
        assertThat(NameList.TOPICS.decode(NameList.TOPICS.encode(List.of("a", "b"))))
                .containsExactly("a", "b");
    }

    @Test
    void keysThatAreNotTextBecomeText() {
        assertThat(UntrustedJson.parseObject(json("{66666666666666666666666666666666:'a',7:'b'}")))
                .containsOnlyKeys("66666666666666666666666666666666", "7");
    }

    @Test
    void refusesANumberThatWouldTakeLongToRead() {
        assertThatThrownBy(() -> Heartbeat.decode(json("{'a':" + "9".repeat(1 << 20) + "}")))
                .hasMessageContaining("over 64 bytes");
    }

    @Test
    void splitsTagExpressions() {
        assertThat(Subscription.tagsOf(" a||b c || ||a|d ")).containsExactly("a", "b c", "a|d");
        assertThat(Subscription.tagsOf("*")).isEmpty();
        assertThat(Subscription.tagsOf("")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "null",
                "[]",
                "{",
                "{'clientID':null}",
                "{'clientID':'c','consumerDataSet':[1]}",
                "{'clientID':'c','consumerDataSet':{}}",
                "{'clientID':{'$ref':'$.x'},'x':'c'}",
                "{/*'*/'clientID':'c'}"
            })
    void refusesABodyThatIsNoHeartbeat(String body) {
        assertThatThrownBy(() -> Heartbeat.decode(json(body)))
                .isInstanceOf(ProtocolException.class)
                .hasMessageContaining("body");
    }

    @Test
    void limitsNestingAndLoadsNoClassNamedInTheBody() {
        assertThatThrownBy(() -> Heartbeat.decode(json("{'x':" + "[".repeat(100_000))))
                .hasMessageContaining("nested deeper");
        assertThat(Heartbeat.decode(json("{'@type':'java.lang.Thread','clientID':'c','x':'" + "[".repeat(100) + "'}"))
                        .clientId())
                .isEqualTo("c");
    }

    @Test
    void aBatchTruncatedAnywhereButBetweenEntriesIsRefused() {
        ByteSink batch = new ByteSink();
        BatchBody.write(batch, 0, new byte[10], "a\1b\2");

        for (int length = 1; length < batch.length(); length++) {
            BatchBody cut = new BatchBody().wrap(ByteBuffer.wrap(batch.toArray()), 0, length);
            assertThatThrownBy(cut::next).isInstanceOf(ProtocolException.class);
        }
    }
}
