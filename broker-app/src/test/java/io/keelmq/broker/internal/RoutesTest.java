package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.EmbeddedBroker;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.body.BrokerRegistration;
import io.keelmq.protocol.internal.body.DataVersion;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.BrokerIdentity;
import io.keelmq.protocol.internal.request.PutTopicRequest;
import io.keelmq.protocol.internal.request.TopicRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Tests what clients learn about a topic that several brokers have. */
class RoutesTest extends BrokerFixture {
    private static final BrokerIdentity OTHER = new BrokerIdentity("DefaultCluster", "broker-0", 0, "zero.example:1");

    private static Frame registration() {
        return new BrokerRegistration(
                        OTHER,
                        new DataVersion(1, 0, 1),
                        Map.of(TOPIC, new TopicRoute.Queues(OTHER.name(), 3, 3, 6, 0)),
                        60_000)
                .encode();
    }

    private static TopicRoute route(RawClient client) throws IOException {
        return TopicRoute.decode(
                client.ok(new TopicRequest(TOPIC).encode(RequestCode.ROUTE)).body());
    }

    private static List<String> assignment(RawClient client, String clientId) throws IOException {
        byte[] ask = JSON.toJSONBytes(Map.of("clientId", clientId, "consumerGroup", GROUP, "topic", TOPIC));
        return JSON
                .parseObject(client.ok(Frame.request(RequestCode.ASSIGNMENT).body(ask))
                        .body())
                .getList("messageQueueAssignments", JSONObject.class)
                .stream()
                .map(each -> each.getJSONObject("messageQueue"))
                .map(queue -> queue.get("brokerName") + " " + queue.get("queueId"))
                .toList();
    }

    private static Frame value(int code) {
        return Frame.request(code).field("namespace", "ORDER_TOPIC_CONFIG").field("key", TOPIC);
    }

    @Test
    void brokersAreListedByName() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(registration());

        assertThat(route(client).queues()).map(TopicRoute.Queues::brokerName).containsExactly("broker-0", "broker-a");
        assertThat(route(client).brokers()).map(BrokerData::brokerName).containsExactly("broker-0", "broker-a");
    }

    @Test
    void anAssignmentDividesTheQueuesOfAllBrokers() throws IOException {
        RawClient first = connectWithTopic(1);
        RawClient second = connect();
        first.ok(registration());
        first.ok(member("a", "*"));
        second.ok(member("b", "*"));

        assertThat(assignment(first, "a")).containsExactly("broker-0 0", "broker-0 1");
        assertThat(assignment(second, "b")).containsExactly("broker-0 2", "broker-a 0");

        first.ok(Frame.request(RequestCode.SET_REQUEST_MODE)
                .body(JSON.toJSONBytes(Map.of("consumerGroup", GROUP, "topic", TOPIC, "mode", "POP"))));
        assertThat(assignment(first, "a")).containsExactly("broker-0 -1", "broker-a -1");
    }

    @Test
    void alsoOfThoseThatOnlyAnotherNameServerKnows() throws IOException {
        try (EmbeddedBroker other = EmbeddedBroker.start(Map.of("brokerName", "broker-b"))) {
            int port = Integer.parseInt(other.nameService().replaceAll(".*:", ""));
            connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                    .ok(PutTopicRequest.of(TOPIC, 1, "").encode());
            startWith("namesrvAddr=" + other.nameService());
            RawClient client = connectWithTopic(1);
            client.ok(member("a", "*"));

            await().untilAsserted(
                            () -> assertThat(assignment(client, "a")).containsExactly("broker-a 0", "broker-b 0"));
        }
    }

    @Test
    void theQueuesOfAnOrderedTopicAreInItsRouteAndSurviveARestart() throws IOException {
        RawClient client = connectWithTopic(4);
        client.refused(
                value(RequestCode.PUT_KV_CONFIG).field("value", "broker-a"),
                ResponseCode.INVALID_PARAMETER,
                "broker-a:4");
        client.ok(value(RequestCode.PUT_KV_CONFIG).field("value", "broker-a:4;broker-b:2"));

        client = restart();
        assertThat(route(client).orderTopicConf()).isEqualTo("broker-a:4;broker-b:2");

        client.ok(value(RequestCode.DELETE_KV_CONFIG));
        assertThat(restart()
                        .ok(new TopicRequest(TOPIC).encode(RequestCode.ROUTE))
                        .body())
                .asString(UTF_8)
                .doesNotContain("orderTopicConf");
    }
}
