package io.keelmq.replicaset;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.client.Message;
import io.keelmq.client.Producer;
import io.keelmq.common.internal.net.Address;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.TopicRequest;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests that the queue count that ordering keys use is replicated, and survives a failover. */
class OrderedTopicTest extends ReplicaSetFixture {
    private Frame ask(int node, Frame request) throws IOException {
        return call(Address.parse(replicaSet.nameService(node)), request);
    }

    private int queueOfKey() {
        try (Producer producer = Producer.builder(replicaSet.nameServices()).build()) {
            return producer.send(Message.builder("orders")
                            .body("step")
                            .orderingKey("3")
                            .build())
                    .queue()
                    .index();
        }
    }

    @Test
    void theOrderConfigCanBeSetThroughAFollowerAndSurvivesAFailover() throws IOException {
        startWithTopic();
        assertThat(queueOfKey()).isZero();
        admin("topic update orders --queues 4").lines();
        Frame put = Frame.request(RequestCode.PUT_KV_CONFIG)
                .field("namespace", "ORDER_TOPIC_CONFIG")
                .field("key", "orders")
                .field("value", "broker-a:4");
        List<Integer> followers = replicaSet.followers();
        assertThat(ask(followers.get(0), put).code()).isZero();

        replicaSet.stop(replicaSet.leader());
        replicaSet.leader();

        for (int node : followers) {
            Frame route = ask(node, new TopicRequest("orders").encode(RequestCode.ROUTE));
            assertThat(TopicRoute.decode(route.body()).orderTopicConf()).isEqualTo("broker-a:4");
        }
        assertThat(queueOfKey()).isZero();
        admin("topic update orders --rehash-keys").lines();
        assertThat(queueOfKey()).isEqualTo(3);
    }
}
