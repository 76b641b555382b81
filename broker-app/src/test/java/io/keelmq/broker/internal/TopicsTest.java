package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.body.ClusterInfo;
import io.keelmq.protocol.internal.body.ConfigTable;
import io.keelmq.protocol.internal.body.NameList;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PullResponse;
import io.keelmq.protocol.internal.request.PutTopicRequest;
import io.keelmq.protocol.internal.request.SendResponse;
import io.keelmq.protocol.internal.request.TopicRequest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TopicsTest extends BrokerFixture {
    @Test
    void aNewTopicIsOutOfSightUntilItIsOnDisk() throws IOException {
        FaultyDisk troubled = new FaultyDisk();
        disk = troubled.disk;
        RawClient client = connect();
        long before = get("/api/status").json().getJSONObject("log").getLongValue("written");
        troubled.hold((method, path) -> method.equals("flush") && path.contains("commitlog"));
        Frame creation = client.start(PutTopicRequest.of(TOPIC, 1, "").encode());
        try {
            await().until(() -> get("/api/status").json().getJSONObject("log").getLongValue("dispatched") > before);
            get("/api/topic?name=orders").isRefused(404, TOPIC);
            assertThat(get("/api/topics").list("topics")).isEmpty();
        } finally {
            troubled.release();
        }
        assertThat(client.responseTo(creation).code()).isZero();
        assertThat(get("/api/topics").list("topics")).hasSize(1);
    }

    private static Frame change(String attributes) {
        return PutTopicRequest.of(TOPIC, 2, attributes).encode();
    }

    private static Object attributes(RawClient client) throws IOException {
        return ConfigTable.TOPICS
                .decode(client.ok(Frame.request(RequestCode.ALL_TOPICS)).body())
                .get(TOPIC)
                .get("attributes");
    }

    @Test
    void theNameServiceKnowsTheBrokerAndItsTopics() throws IOException {
        connectWithTopic(3);
        RawClient names = connect(broker().nameServiceAddress());
        BrokerData broker = new BrokerData(
                "DefaultCluster",
                "broker-a",
                Map.of(0L, "127.0.0.1:" + broker().brokerAddress().getPort()));

        assertThat(TopicRoute.decode(names.ok(new TopicRequest("TBW102").encode(RequestCode.ROUTE))
                        .body()))
                .isEqualTo(new TopicRoute(List.of(broker), List.of(new TopicRoute.Queues("broker-a", 8, 8, 7, 0))));
        assertThat(ClusterInfo.decode(names.ok(Frame.request(RequestCode.CLUSTER_INFO))
                                .body())
                        .brokers())
                .containsExactly(broker);
        assertThat(NameList.TOPICS.decode(
                        names.ok(Frame.request(RequestCode.TOPIC_NAMES)).body()))
                .containsExactlyInAnyOrder(
                        TOPIC,
                        "TBW102",
                        "DefaultCluster",
                        "broker-a",
                        "DefaultCluster_REPLY_TOPIC",
                        "RMQ_SYS_TRACE_TOPIC");
    }

    @Test
    void attributesAreChangedOneByOne() throws IOException {
        RawClient client = connect();

        client.ok(change("+message.type=fifo, +reserve.time=24"));
        client.ok(change(""));
        client.ok(change("-reserve.time,+flush.disk.type=SYNC_FLUSH"));
        client.refused(change("+message.type=NORMAL,+colour=red"), 1, "colour is unknown");
        client.refused(change("+flush.disk.type=sometimes"), 1, "SYNC_FLUSH or ASYNC_FLUSH");
        client.refused(change("+cleanup.policy=COMPACTION"), 1, "must be DELETE");
        client.refused(change("message.type=FIFO"), 1, "+key=value");

        assertThat(attributes(client)).isEqualTo(Map.of("message.type", "FIFO", "flush.disk.type", "SYNC_FLUSH"));
        assertThat(client.ok(new TopicRequest(TOPIC).encode(RequestCode.TOPIC_CONFIG))
                        .body())
                .asString(UTF_8)
                .contains("\"writeQueueNums\":2");
    }

    @Test
    void badOrBuiltInNamesCannotBeCreatedOrDeleted() throws IOException {
        RawClient client = connect();

        for (String name : List.of("TBW102", "broker-a", Names.STATE_TOPIC, "SCHEDULE_TOPIC_XXXX")) {
            client.refused(PutTopicRequest.of(name, 1, "").encode(), 29, "broker's own");
            client.refused(new TopicRequest(name).encode(RequestCode.DELETE_TOPIC), 29, "broker's own");
        }
        client.refused(PutTopicRequest.of("a/b", 1, "").encode(), 29, "U+002F");
        client.refused(new TopicRequest("..").encode(RequestCode.DELETE_TOPIC), 29, "U+002E");
        client.refused(PutTopicRequest.of(TOPIC, Integer.MAX_VALUE, "").encode(), 29, "queues");
        client.ok(new TopicRequest("absent").encode(RequestCode.DELETE_TOPIC));
        client.ok(new TopicRequest("absent").encode(RequestCode.DELETE_ROUTE));
    }

    @Test
    void aPurgeEmptiesTheTopicAndKeepsItsOffsets() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(batch("a", "b"));

        client.ok(new TopicRequest(TOPIC).encode(RequestCode.PURGE_TOPIC));

        assertThat(PullResponse.decode(client.call(pull(0, 0, "*")))).isEqualTo(new PullResponse(2, 2, 2));
        assertThat(SendResponse.decode(client.ok(send("c"))).queueOffset()).isEqualTo(2);
        client.refused(new TopicRequest("absent").encode(RequestCode.PURGE_TOPIC), 17, "does not exist");
    }
}
