package io.keelmq.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.Admin;
import io.keelmq.client.BrokerInfo;
import io.keelmq.client.KeelException;
import io.keelmq.client.QueueClient;
import io.keelmq.client.QueueId;
import io.keelmq.client.RawMessage;
import io.keelmq.client.SendException;
import io.keelmq.client.SendResult;
import io.keelmq.client.StartPosition;
import io.keelmq.client.TopicSpec;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.body.ClusterInfo;
import io.keelmq.protocol.internal.body.ConfigTable;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.frame.Frame;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests the SDK against responses that KeelMQ never sends: those of other brokers, and malformed ones. */
class ScriptedBrokerTest {
    private final ScriptedServer server = new ScriptedServer();
    private final Admin client = connect(server.address().toString());
    private final QueueClient queues = client.queueClient();
    private final QueueId queue = new QueueId("T", "broker-a", 0);

    private static Admin connect(String nameService) {
        return Admin.builder(nameService).requestTimeout(Duration.ofSeconds(30)).build();
    }

    @BeforeEach
    void scriptOneBrokerWithOneTopic() {
        registerBroker();
        server.on(
                RequestCode.ALL_TOPICS,
                request -> Frame.success().body(ConfigTable.TOPICS.encode(Map.of("T", new JSONObject()), 0, 0)));
    }

    @AfterEach
    void close() {
        client.close();
        server.close();
    }

    @Test
    void theNextNameServerIsTriedAndAllAreNamedIfNoneResponds() throws IOException {
        ScriptedServer gone = new ScriptedServer();
        gone.close();
        try (Admin two = connect(gone.address() + ";" + server.address())) {
            assertThat(two.brokers())
                    .containsExactly(new BrokerInfo(
                            "cluster", "broker-a", server.address().toString()));

            server.close();
            assertThatThrownBy(two::brokers)
                    .hasMessageContainingAll(
                            "no name service responds at",
                            gone.address().toString(),
                            server.address().toString());
        }
    }

    @Test
    void aMissingRouteIsTracedToItsCause() {
        server.on(RequestCode.ROUTE, request -> Frame.response(ResponseCode.NO_SUCH_TOPIC));
        server.on(RequestCode.CLUSTER_INFO, request -> Frame.success().body(new ClusterInfo(List.of()).encode()));
        assertThatThrownBy(() -> queues.writableQueues("T")).hasMessageStartingWith("no broker is registered");

        registerBroker();
        assertThatThrownBy(() -> queues.writableQueues("T"))
                .hasMessageStartingWith("topic T does not exist and auto-creation is off");

        byte[] readOnly =
                new TopicRoute(List.of(brokerData()), List.of(new TopicRoute.Queues("broker-a", 2, 2, 4, 0))).encode();
        server.on(RequestCode.ROUTE, request -> Frame.success().body(readOnly));
        assertThatThrownBy(() -> queues.writableQueues("T")).hasMessageStartingWith("topic T is not writable");
    }

    @Test
    void aSendWhoseFlushTimedOutIsStoredButNotConfirmed() {
        server.on(
                RequestCode.SEND,
                request -> Frame.response(ResponseCode.FLUSH_TIMEOUT)
                        .field("msgId", "AB")
                        .field("queueId", 0)
                        .field("queueOffset", 7));

        SendResult result =
                queues.send(queue, RawMessage.of(new byte[1], Map.of())).join();

        assertThat(result.offset()).isEqualTo(7);
        assertThat(result.isConfirmed()).isFalse();
    }

    @Test
    void anErrorResponseKeepsItsCodeAndTheFirstLineOfItsRemark() {
        server.on(RequestCode.SEND, request -> Frame.response(14).remark("disk full\nSee elsewhere"));

        assertThatThrownBy(queues.send(queue, RawMessage.of(new byte[1], Map.of()))::join)
                .cause()
                .hasMessage("could not send to T: disk full (code 14)")
                .isInstanceOfSatisfying(
                        SendException.class,
                        e -> assertThat(List.of(e.isTemporary(), e.reason()))
                                .containsExactly(true, KeelException.Reason.REJECTED));
    }

    @Test
    void malformedResponsesAreErrorsAndNotEmptyResults() {
        server.on(RequestCode.MAX_OFFSET, request -> Frame.success());
        server.on(RequestCode.PULL, request -> Frame.success().body(new byte[200]));

        assertThatThrownBy(() -> queues.offsetsAt(List.of(queue), StartPosition.latest()))
                .hasMessageEndingWith("sent a malformed response: the field offset is missing");
        assertThatThrownBy(
                        () -> queues.fetch("g", queue, 0, 1, "*", Duration.ZERO).join())
                .hasMessageContaining("malformed record");
    }

    @Test
    void anAttributeThatIsRefusedOrIgnoredIsReported() {
        TopicSpec durable = TopicSpec.of("T").attribute(TopicSpec.FLUSH_MODE, "SYNC_FLUSH");
        server.on(RequestCode.PUT_TOPIC, request -> Frame.response(1).remark("unsupported key: flush.disk.type"));
        assertThatThrownBy(() -> client.updateTopic(durable))
                .isInstanceOfSatisfying(
                        KeelException.class, e -> assertThat(e.reason()).isEqualTo(KeelException.Reason.UNSUPPORTED));

        server.on(RequestCode.PUT_TOPIC, request -> Frame.success());
        assertThatThrownBy(() -> client.updateTopic(durable))
                .isInstanceOfSatisfying(
                        KeelException.class, e -> assertThat(e.reason()).isEqualTo(KeelException.Reason.UNSUPPORTED));
    }

    @Test
    void aBrokerThatCannotPurgeSaysWhatToDoInstead() {
        server.on(RequestCode.PURGE_TOPIC, request -> Frame.response(ResponseCode.NOT_SUPPORTED));

        assertThatThrownBy(() -> client.purgeTopic("T")).hasMessageContaining("delete the topic and create it again");
    }

    private void registerBroker() {
        server.on(
                RequestCode.CLUSTER_INFO,
                request -> Frame.success().body(new ClusterInfo(List.of(brokerData())).encode()));
    }

    private BrokerData brokerData() {
        return new BrokerData("cluster", "broker-a", Map.of(0L, server.address().toString()));
    }
}
