package io.keelmq.replicaset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSON;
import io.keelmq.broker.EmbeddedBroker;
import io.keelmq.client.Admin;
import io.keelmq.client.PopConsumer;
import io.keelmq.client.PoppedMessage;
import io.keelmq.client.StartPosition;
import io.keelmq.client.internal.connection.ConnectionPool;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.SecuritySettings;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.common.internal.net.Address;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.BrokerRegistration;
import io.keelmq.protocol.internal.body.DataVersion;
import io.keelmq.protocol.internal.body.LockedQueues;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.body.QueueLockRequest;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.BrokerIdentity;
import io.keelmq.protocol.internal.request.QueueRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests failover, membership changes and routing in a replica set. */
class ReplicaSetTest extends ReplicaSetFixture {
    private static List<MessageQueue> lock(Admin client, String clientId) throws IOException {
        var request =
                new QueueLockRequest("sorters", clientId, List.of(new MessageQueue("orders", "broker-a", 0)), false);
        return LockedQueues.decode(require(addressOf(client, "broker-a"), request.encode(RequestCode.LOCK_QUEUES))
                        .body())
                .queues();
    }

    private static Admin connect(String nameServices) {
        return Admin.builder(nameServices).build();
    }

    private static Address addressOf(Admin client, String broker) {
        return Address.parse(client.brokers().stream()
                .filter(each -> each.name().equals(broker))
                .findAny()
                .orElseThrow()
                .address());
    }

    /** Throws with the broker's remark unless the request succeeds. */
    private static Frame require(Address server, Frame request) throws IOException {
        return BrokerClient.requireSuccess("call " + server, call(server, request));
    }

    @Test
    void theNextLeaderHasMessagesOffsetsLeasesAndLocksAndWithoutAMajorityNobodyServes() throws IOException {
        startWithTopic();
        int first = replicaSet.leader();
        send("acknowledged", "leased", "free");
        admin("consume -t orders -g billing").lines();
        try (Admin client = connect(replicaSet.nameServices());
                PopConsumer popper = PopConsumer.builder(replicaSet.nameServices(), "poppers", "orders")
                        .startFrom(StartPosition.earliest())
                        .start()) {
            popper.receive(1, Duration.ofMinutes(5), Duration.ofSeconds(5))
                    .get(0)
                    .ack();
            PoppedMessage leased = popper.receive(1, Duration.ofMinutes(5), Duration.ofSeconds(5))
                    .get(0);
            assertThat(lock(client, "holder")).hasSize(1);
            String offsetId = JSON.parseObject(
                            admin("consume -t orders --json").lines().get(0))
                    .getString("offsetId");
            for (int follower : replicaSet.followers()) {
                try (Admin direct = connect(replicaSet.nameService(follower))) {
                    assertThat(Address.parse(direct.queueClient()
                                            .route("orders")
                                            .orElseThrow()
                                            .brokers()
                                            .get(0)
                                            .address())
                                    .port())
                            .isEqualTo(replicaSet.ports(first).broker());
                    Address itself =
                            new Address("127.0.0.1", replicaSet.ports(follower).broker());
                    assertThatThrownBy(
                                    () -> require(itself, new QueueRequest("orders", 0).encode(RequestCode.MAX_OFFSET)))
                            .hasMessageContaining("is a follower, and n" + first + " leads");
                }
            }

            replicaSet.stop(first);
            int second = replicaSet.leader();

            assertThat(read(0)).containsExactly("acknowledged", "leased", "free");
            assertThat(admin("consume -t orders -g billing").lines()).isEmpty();
            assertThat(lock(client, "rival")).isEmpty();
            assertThat(lock(client, "holder")).hasSize(1);
            assertThat(client.findAllById("orders", offsetId)).hasSize(1);
            await().ignoreExceptions().untilAsserted(() -> leased.extend(Duration.ofMinutes(5)));
            assertThat(popper.receive(10, Duration.ofMinutes(5), Duration.ofSeconds(5)))
                    .extracting(popped -> popped.message().bodyText())
                    .containsExactly("free");
            await().untilAsserted(
                            () -> assertThat(admin("doctor").out()).contains("node-unreachable", "The node n" + first));
            assertThat(replicaSet.ports(second).get("/metrics"))
                    .contains("keelmq_raft_leader 1", "keelmq_raft_node_up{node=\"n" + first + "\"} 0");

            assertThat(replicaSet.ports(second).get("/metrics"))
                    .contains(Pattern.compile("keelmq_raft_[a-z_]+")
                            .matcher(Files.readString(Path.of("../conf/alerts.yml")))
                            .results()
                            .map(MatchResult::group)
                            .toList());

            replicaSet.stop(replicaSet.followers().get(0));
            await().until(() -> !replicaSet.ports(second).isLeaderOf(1));
            await().untilAsserted(() ->
                    assertThat(admin("send -t orders more").failure(1)).contains("majority"));
            await().untilAsserted(() -> assertThat(admin("cluster").out()).contains("no leader", "unreachable"));
        }
    }

    @Test
    @Tag("slow")
    void aSingleBrokerBecomesAReplicaSetWhoseMembersThenChange() throws IOException {
        replicaSet.startWith(2, Map.of());
        admin("topic create orders --queues 1").lines();
        send("from before");
        assertThat(admin("cluster handover").failure(1)).contains("stands alone");
        replicaSet.stop(2);

        replicaSet.set("mappedFileSizeCommitLog", "2M");
        replicaSet.start(1, 2, 3);
        replicaSet.leader();
        send("replicated");
        replicaSet.start(4);
        assertThat(admin("cluster add " + replicaSet.peer(1)).failure(1)).contains("is a member already");
        admin("cluster add " + replicaSet.peer(4)).lines();
        replicaSet.awaitCaughtUp(4);
        transferLeadershipTo(4);
        assertThat(admin("cluster remove n4 --yes").failure(1)).contains("hand over first");
        admin("cluster remove n2 --yes").lines();
        replicaSet.stop(2, 1);
        send("without the first leader");

        assertThat(read(0)).containsExactly("from before", "replicated", "without the first leader");
        assertThat(admin("cluster").out()).contains("n1", "n3", "n4").doesNotContain("n2");
        assertThatThrownBy(() -> replicaSet.startWith(2, Map.of()))
                .hasMessageContaining("belongs to a node of a replica set");
    }

    @Test
    @Tag("slow")
    void fiveNodesSurviveTheLossOfTwoButNotThree() throws IOException {
        replicaSet.start(1, 2, 3, 4, 5);
        replicaSet.leader();
        admin("topic create orders --queues 1").lines();
        for (String body : List.of("with five", "with four")) {
            send(body);
            replicaSet.stop(replicaSet.leader());
        }
        int leader = replicaSet.leader();
        send("with three");
        assertThat(read(0)).containsExactly("with five", "with four", "with three");

        replicaSet.stop(replicaSet.followers().get(0));
        await().until(() -> !replicaSet.ports(leader).isLeaderOf(1));
        await().untilAsserted(() ->
                assertThat(admin("send -t orders more").failure(1)).contains("majority"));
    }

    @Test
    void aHandoverWaitsForANodeThatHasOnlyJustStarted() throws IOException {
        startWithTopic();
        int node = replicaSet.followers().get(0);
        replicaSet.stop(node);
        replicaSet.wipe(node);
        send("meanwhile");
        replicaSet.start(node);
        transferLeadershipTo(node);
        assertThat(read(0)).containsExactly("meanwhile");
    }

    @Test
    void anotherBrokerStaysInTheRoutesThroughAHandoverUnlessItHasTheSameName() throws IOException {
        startWithTopic();
        int leader = replicaSet.leader();
        int follower = replicaSet.followers().get(0);
        try (Admin client = connect(replicaSet.nameService(leader));
                ConnectionPool otherBroker = new ConnectionPool(SecuritySettings.NONE)) {
            for (int node : List.of(leader, follower)) {
                await().untilAsserted(() -> assertThatThrownBy(() -> register(otherBroker, node, "broker-a"))
                        .hasMessageContaining("its own brokerName"));
            }
            register(otherBroker, leader, "broker-b");

            admin("cluster handover -b broker-a").lines();

            await().ignoreExceptions().until(() -> addressOf(client, "broker-b").port() == 1);
        }
    }

    /** Registers only once, because RocketMQ's brokers register only every 30 s. Closing the connection unregisters. */
    private void register(ConnectionPool connections, int node, String name) throws IOException {
        BrokerRegistration registration = new BrokerRegistration(
                new BrokerIdentity("DefaultCluster", name, 0, "127.0.0.1:1"),
                new DataVersion(1, 0, 1),
                Map.of(),
                120_000);
        Address nameService = Address.parse(replicaSet.nameService(node));
        BrokerClient.requireSuccess(
                "register",
                Futures.await(connections.call(nameService, registration.encode(), EmbeddedReplicaSet.TIMEOUT)));
    }

    @Test
    void anotherNameServiceRoutesToWhicheverNodeLeads() throws IOException {
        try (EmbeddedBroker other = EmbeddedBroker.start(Map.of("brokerName", "broker-b"));
                Admin client = connect(other.nameService())) {
            replicaSet.set("namesrvAddr", other.nameService() + ";" + replicaSet.nameService(1));
            replicaSet.start(1, 2, 3);
            for (int node : List.of(replicaSet.leader(), replicaSet.followers().get(0))) {
                transferLeadershipTo(node);
                await().ignoreExceptions()
                        .until(() -> addressOf(client, "broker-a").port()
                                == replicaSet.ports(node).broker());
            }
        }
    }
}
