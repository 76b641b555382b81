package io.keelmq.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.internal.admin.TopicSettings;
import io.keelmq.client.internal.admin.UnsupportedAttributeException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.Protection;
import io.keelmq.client.internal.connection.RefusedException;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.client.internal.send.SendReceipt;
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
import org.junit.jupiter.api.Test;

/** What a KeelMQ broker would not answer: other brokers' habits, and failures. The tools' tests cover the rest. */
class ClientTest {
    private final ScriptedPeer peer = new ScriptedPeer();
    private final Client client = new Client(List.of(peer.address()), Duration.ofSeconds(30), Protection.NONE);
    private final TopicQueue queue = new TopicQueue(peer.broker(), "T", 0);

    @AfterEach
    void close() {
        client.close();
        peer.close();
    }

    @Test
    void theNextNameServerIsTriedAndAllAreNamedIfNoneAnswers() throws IOException {
        ScriptedPeer gone = new ScriptedPeer();
        gone.close();
        registerBroker();
        try (Client two =
                new Client(List.of(gone.address(), peer.address()), Duration.ofSeconds(30), Protection.NONE)) {
            assertThat(two.nameService().brokers()).containsExactly(peer.broker());

            peer.close();
            assertThatThrownBy(() -> two.nameService().brokers())
                    .hasMessageContainingAll(
                            "no name service answers at",
                            gone.address().toString(),
                            peer.address().toString());
        }
    }

    @Test
    void aMissingRouteIsTracedToItsCause() {
        peer.on(RequestCode.ROUTE, request -> Frame.response(ResponseCode.NO_SUCH_TOPIC));
        peer.on(RequestCode.CLUSTER_INFO, request -> Frame.success().body(new ClusterInfo(List.of()).encode()));
        assertThatThrownBy(() -> client.sender().queuesOf("T")).hasMessageStartingWith("no broker is registered");

        registerBroker();
        assertThatThrownBy(() -> client.sender().queuesOf("T"))
                .hasMessageStartingWith("topic T does not exist and auto-creation is off");

        byte[] readOnly =
                new TopicRoute(List.of(brokerData()), List.of(new TopicRoute.Queues("broker-a", 2, 2, 4, 0))).encode();
        peer.on(RequestCode.ROUTE, request -> Frame.success().body(readOnly));
        assertThatThrownBy(() -> client.sender().queuesOf("T")).hasMessageStartingWith("topic T is not writable");
    }

    @Test
    void aSendWhoseFlushWasLateIsStoredButNotConfirmed() throws IOException {
        peer.on(
                RequestCode.SEND,
                request -> Frame.response(ResponseCode.FLUSH_TIMEOUT)
                        .field("msgId", "AB")
                        .field("queueId", 0)
                        .field("queueOffset", 7));

        SendReceipt receipt =
                Futures.await(client.sender().send(queue, client.sender().envelope(Map.of(), new byte[1])));

        assertThat(receipt.offset()).isEqualTo(7);
        assertThat(receipt.confirmed()).isFalse();
    }

    @Test
    void aRefusalKeepsItsCodeAndTheFirstLineOfItsRemark() {
        peer.on(RequestCode.SEND, request -> Frame.response(14).remark("disk full\nSee elsewhere"));

        assertThatThrownBy(() -> Futures.await(
                        client.sender().send(queue, client.sender().envelope(Map.of(), new byte[1]))))
                .hasMessage("could not send to T: disk full (code 14)")
                .isInstanceOfSatisfying(
                        RefusedException.class, e -> assertThat(e.isTemporary()).isTrue());
    }

    @Test
    void unsoundAnswersAreErrorsAndNotEmptyResults() {
        peer.on(RequestCode.MAX_OFFSET, request -> Frame.success());
        peer.on(RequestCode.PULL, request -> Frame.success().body(new byte[200]));

        assertThatThrownBy(() -> Futures.await(client.offsets().end(queue)))
                .hasMessageEndingWith("sent an unreadable answer: the field offset is missing");
        assertThatThrownBy(() -> Futures.await(client.puller().pull("g", queue, 0, 1, "*", Duration.ZERO)))
                .hasMessageContaining("malformed record");
    }

    @Test
    void anAttributeThatIsRefusedOrIgnoredIsReported() {
        TopicSettings durable = TopicSettings.of("T", 1).withAttribute(TopicSettings.FLUSH, "SYNC_FLUSH");
        peer.on(RequestCode.PUT_TOPIC, request -> Frame.response(1).remark("unsupported key: flush.disk.type"));
        assertThatThrownBy(() -> client.topics().create(peer.broker(), durable))
                .isInstanceOf(UnsupportedAttributeException.class);

        peer.on(RequestCode.PUT_TOPIC, request -> Frame.success());
        peer.on(
                RequestCode.ALL_TOPICS,
                request -> Frame.success().body(ConfigTable.TOPICS.encode(Map.of("T", new JSONObject()), 0, 0)));
        assertThatThrownBy(() -> client.topics().create(peer.broker(), durable))
                .isInstanceOf(UnsupportedAttributeException.class);
    }

    @Test
    void aBrokerThatCannotPurgeSaysWhatToDoInstead() {
        peer.on(RequestCode.PURGE_TOPIC, request -> Frame.response(ResponseCode.NOT_SUPPORTED));

        assertThatThrownBy(() -> client.topics().purge(peer.broker(), "T"))
                .hasMessageContaining("delete the topic and create it again");
    }

    private void registerBroker() {
        peer.on(
                RequestCode.CLUSTER_INFO,
                request -> Frame.success().body(new ClusterInfo(List.of(brokerData())).encode()));
    }

    private BrokerData brokerData() {
        return new BrokerData("cluster", "broker-a", Map.of(0L, peer.address().toString()));
    }
}
