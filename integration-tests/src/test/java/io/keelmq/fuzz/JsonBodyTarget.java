package io.keelmq.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.core.internal.admin.AdminService;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.AssignmentRequest;
import io.keelmq.protocol.internal.body.BatchAck;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.body.BrokerRegistration;
import io.keelmq.protocol.internal.body.ClusterInfo;
import io.keelmq.protocol.internal.body.DataVersion;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.body.LockedQueues;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.body.NameList;
import io.keelmq.protocol.internal.body.OpenTransactions;
import io.keelmq.protocol.internal.body.QueueLockRequest;
import io.keelmq.protocol.internal.body.QueueTable;
import io.keelmq.protocol.internal.body.RequestModeRequest;
import io.keelmq.protocol.internal.body.SubscriptionJson;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.request.BrokerIdentity;
import io.keelmq.store.internal.state.GroupConfig;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Fuzzes the decoder of every JSON body that the broker or the SDK reads. */
final class JsonBodyTarget implements FuzzTarget {
    private static final BrokerIdentity REGISTRANT = new BrokerIdentity("cluster", "broker-b", 0, "127.0.0.1:1");
    private static final List<Consumer<byte[]>> DECODERS = List.of(
            Heartbeat::decode,
            QueueLockRequest::decode,
            LockedQueues::decode,
            BatchAck::decode,
            AssignmentRequest::decode,
            RequestModeRequest::decode,
            SubscriptionJson::decodeCheck,
            OpenTransactions::decode,
            ClusterInfo::decode,
            TopicRoute::decode,
            DataVersion::decode,
            body -> BrokerRegistration.decode(REGISTRANT.encode(RequestCode.REGISTER_BROKER), body),
            NameList.TOPICS::decode,
            JsonBodyTarget::readParameters,
            body -> QueueTable.mergeMemberOffsets(Map.of("client", body)),
            JsonBodyTarget::readGroup);

    private static void readParameters(byte[] body) {
        try {
            AdminService.parseParameters(body);
        } catch (BrokerException refused) {
            assertThat(refused.status()).isEqualTo(Status.BAD_REQUEST);
        }
    }

    private static void readGroup(byte[] body) {
        GroupConfig group;
        try {
            group = JsonBody.decode(body, GroupConfig::fromJson);
        } catch (IllegalArgumentException refused) {
            return;
        }
        // It goes into the log in this form, and every later start must read it.
        assertThat(JsonBody.decode(JsonBody.encode(group.toJson()), GroupConfig::fromJson)
                        .name())
                .isEqualTo(group.name());
    }

    @Override
    public List<byte[]> seeds() {
        Subscription subscription = new Subscription("orders", "a || b", Subscription.TAG, 1);
        BrokerData broker = new BrokerData("cluster", "broker-a", Map.of(BrokerData.MASTER, "127.0.0.1:10911"));
        return List.of(
                new Heartbeat(
                                "id",
                                List.of("shop"),
                                List.of(new Heartbeat.ConsumerData("billing", true, false, List.of(subscription))))
                        .encode()
                        .body(),
                new QueueLockRequest("billing", "id", List.of(new MessageQueue("orders", "broker-a", 0)))
                        .encode(RequestCode.LOCK_QUEUES)
                        .body(),
                new TopicRoute(List.of(broker), List.of(new TopicRoute.Queues("broker-a", 4, 4, 6, 0))).encode(),
                new ClusterInfo(List.of(broker)).encode(),
                new BrokerRegistration(
                                REGISTRANT,
                                new DataVersion(1, 0, 2),
                                Map.of("orders", new TopicRoute.Queues("broker-b", 4, 4, 6, 0)),
                                1)
                        .encode()
                        .body(),
                JsonBody.encode(GroupConfig.of("billing").toJson()),
                "{\"acks\":[{\"b\":\"AQ==\",\"c\":\"g\",\"t\":\"t\",\"r\":\"0\",\"q\":0,\"so\":1,\"pt\":2.5e3,\"rq\":0}]}"
                        .getBytes(UTF_8),
                "{\"messageQueueTable\":{{\"topic\":\"t\"}:1},\"brokerAddrs\":{0:\"a:1\"}}".getBytes(UTF_8));
    }

    @Override
    public void test(byte[] body) {
        DECODERS.forEach(decoder -> FuzzTarget.mayRefuse(() -> decoder.accept(body)));
    }
}
