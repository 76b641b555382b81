package io.keelmq.tools.internal.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keelmq.broker.EmbeddedBroker;
import io.keelmq.client.Admin;
import io.keelmq.client.Message;
import io.keelmq.client.PopConsumer;
import io.keelmq.client.PoppedMessage;
import io.keelmq.client.Producer;
import io.keelmq.client.QueueId;
import io.keelmq.client.ReceivedMessage;
import io.keelmq.client.StartPosition;
import io.keelmq.client.internal.Client;
import io.keelmq.client.internal.connection.Address;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.Protection;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.LockedQueues;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.body.QueueLockRequest;
import io.keelmq.protocol.internal.request.QueueRequest;
import io.keelmq.store.internal.support.StorePaths;
import io.keelmq.tools.internal.EmbeddedGroup;
import io.keelmq.tools.internal.FakeTerminal;
import io.keelmq.tools.internal.LiveBroker;
import io.keelmq.tools.internal.Tool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GroupTest {
    @TempDir
    Path folder;

    EmbeddedGroup group;

    @BeforeEach
    void plan() {
        group = new EmbeddedGroup(folder);
    }

    @AfterEach
    void stop() {
        group.close();
    }

    private LiveBroker.Outcome admin(String words) {
        FakeTerminal fake = FakeTerminal.piped();
        int exitCode = Tool.run(
                new AdminMain(fake.terminal()),
                fake.terminal(),
                ("-n " + group.nameServices() + " " + words).split(" ", -1));
        return new LiveBroker.Outcome(exitCode, fake.out(), fake.err());
    }

    private void send(String... bodies) {
        try (Producer producer = Producer.builder(group.nameServices()).build()) {
            for (String body : bodies) {
                assertThat(producer.send(Message.of("orders", body)).queue().index())
                        .isZero();
            }
        }
    }

    private List<String> read(long offset) {
        try (Admin admin = Admin.builder(group.nameServices()).build()) {
            return admin.read(new QueueId("orders", "broker-a", 0), offset, 100).stream()
                    .map(ReceivedMessage::bodyText)
                    .toList();
        }
    }

    private void startWithTopic() throws IOException {
        group.start(1, 2, 3);
        group.leader();
        admin("topic create orders --queues 1").lines();
    }

    private void handOver(int node) {
        assertThat(admin("cluster handover n" + node).lines()).containsExactly("n" + node + " leads now.");
    }

    private static List<MessageQueue> lock(Client client, String clientId) throws IOException {
        var request =
                new QueueLockRequest("sorters", clientId, List.of(new MessageQueue("orders", "broker-a", 0)), false);
        return LockedQueues.decode(Futures.await(client.brokers()
                                .require(
                                        client.nameService().broker("broker-a"),
                                        "lock",
                                        request.encode(RequestCode.LOCK_QUEUES)))
                        .body())
                .queues();
    }

    private Client connect(String nameServices) {
        return new Client(Address.parseList(nameServices), Duration.ofSeconds(10), Protection.NONE);
    }

    @Test
    void theNextLeaderHasMessagesOffsetsLeasesAndLocksAndWithoutAMajorityNobodyServes() throws IOException {
        startWithTopic();
        int first = group.leader();
        send("acknowledged", "leased", "free");
        admin("consume -t orders -g billing").lines();
        try (Client client = connect(group.nameServices());
                PopConsumer popper = PopConsumer.builder(group.nameServices(), "poppers", "orders")
                        .startFrom(StartPosition.earliest())
                        .start()) {
            popper.receive(1, Duration.ofMinutes(5), Duration.ofSeconds(5))
                    .get(0)
                    .ack();
            PoppedMessage leased = popper.receive(1, Duration.ofMinutes(5), Duration.ofSeconds(5))
                    .get(0);
            assertThat(lock(client, "holder")).hasSize(1);
            String offsetId = admin("consume -t orders --json").objects().get(0).getString("offsetId");
            for (int follower : group.followers()) {
                try (Client direct = connect(group.nameService(follower))) {
                    assertThat(direct.nameService()
                                    .requireRoute("orders")
                                    .brokers()
                                    .get(0)
                                    .address()
                                    .port())
                            .isEqualTo(group.ports(first).broker());
                    BrokerEndpoint itself = new BrokerEndpoint(
                            "",
                            "follower",
                            new Address("127.0.0.1", group.ports(follower).broker()));
                    assertThatThrownBy(() -> Futures.await(direct.brokers()
                                    .require(
                                            itself,
                                            "ask",
                                            new QueueRequest("orders", 0).encode(RequestCode.MAX_OFFSET))))
                            .hasMessageContaining("is a follower, and n" + first + " leads");
                }
            }

            group.stop(first);
            int second = group.leader();

            assertThat(read(0)).containsExactly("acknowledged", "leased", "free");
            assertThat(admin("consume -t orders -g billing").lines()).isEmpty();
            assertThat(lock(client, "rival")).isEmpty();
            assertThat(lock(client, "holder")).hasSize(1);
            assertThat(client.lookups().byOffsetId("orders", offsetId)).hasSize(1);
            await().ignoreExceptions().untilAsserted(() -> leased.extend(Duration.ofMinutes(5)));
            assertThat(popper.receive(10, Duration.ofMinutes(5), Duration.ofSeconds(5)))
                    .extracting(popped -> popped.message().bodyText())
                    .containsExactly("free");
            await().untilAsserted(
                            () -> assertThat(admin("doctor").out()).contains("node-unreachable", "The node n" + first));
            assertThat(group.ports(second).get("/metrics"))
                    .contains("keelmq_raft_leader 1", "keelmq_raft_node_up{node=\"n" + first + "\"} 0");

            assertThat(group.ports(second).get("/metrics"))
                    .contains(Pattern.compile("keelmq_raft_[a-z_]+")
                            .matcher(Files.readString(Path.of("../conf/alerts.yml")))
                            .results()
                            .map(MatchResult::group)
                            .toList());

            group.stop(group.followers().get(0));
            await().until(() -> !group.ports(second).leads(1));
            await().untilAsserted(() ->
                    assertThat(admin("send -t orders more").failure(1)).contains("majority"));
            await().untilAsserted(() -> assertThat(admin("cluster").out()).contains("no leader", "unreachable"));
        }
    }

    @Test
    void aSingleBrokerFoundsAGroupWhoseMembersThenChange() throws IOException {
        group.startWith(2, Map.of());
        admin("topic create orders --queues 1").lines();
        send("from before");
        assertThat(admin("cluster handover").failure(1)).contains("stands alone");
        group.stop(2);

        group.set("mappedFileSizeCommitLog", "2M");
        group.start(1, 2, 3);
        group.leader();
        send("in the group");
        group.start(4);
        assertThat(admin("cluster add " + group.peer(1)).failure(1)).contains("is a member already");
        admin("cluster add " + group.peer(4)).lines();
        group.awaitCaughtUp(4);
        handOver(4);
        assertThat(admin("cluster remove n4 --yes").failure(1)).contains("hand over first");
        admin("cluster remove n2 --yes").lines();
        group.stop(2, 1);
        send("without the founder");

        assertThat(read(0)).containsExactly("from before", "in the group", "without the founder");
        assertThat(admin("cluster").out()).contains("n1", "n3", "n4").doesNotContain("n2");
        assertThatThrownBy(() -> group.startWith(2, Map.of()))
                .hasMessageContaining("belongs to a member of a replicated group");
    }

    @Test
    void nodesThatWereAwayOrWipedCatchUpBehindPurgeAndExpiry() throws IOException {
        group.set("raftMaxLogBytes", "1M");
        group.set("maxLogBytes", "4M");
        group.set("cleanResourceInterval", "100");
        startWithTopic();
        int leader = group.leader();
        int away = group.followers().get(0);
        int wiped = group.followers().get(1);
        group.awaitCaughtUp(away);
        group.stop(away);
        try (Producer producer = Producer.builder(group.nameServices()).build()) {
            byte[] noise = new byte[300_000];
            new Random(1).nextBytes(noise);
            for (int i = 0; i < 100; i++) {
                producer.send(Message.of("orders", noise));
            }
        }
        send("last");
        await().atMost(EmbeddedGroup.PATIENCE)
                .until(() -> group.logOf(leader).getLongValue("start") > 20 << 20
                        && raftLogBytes(leader) < 15 << 20
                        && raftLogBytes(wiped) < 15 << 20);

        group.start(away);
        group.awaitCaughtUp(away);
        group.stop(wiped);
        group.wipe(wiped);
        group.start(wiped);
        group.awaitCaughtUp(wiped);

        for (int node : List.of(away, wiped)) {
            handOver(node);
            assertThat(read(100)).containsExactly("last");
        }
    }

    private long raftLogBytes(int node) throws IOException {
        try (Stream<Path> files = Files.walk(group.store(node).resolve("keel/raft"))) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        }
    }

    private void damage(Path file, String text) throws IOException {
        int at = new String(Files.readAllBytes(file), ISO_8859_1).indexOf(text);
        assertThat(at).isPositive();
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.write(ByteBuffer.wrap(new byte[] {'#'}), at);
        }
    }

    private Path firstFile(int node) {
        return group.store(node).resolve("commitlog").resolve("0".repeat(20));
    }

    @Test
    void damageIsMendedFromAnotherNodeWhenItIsReadOrReplayed() throws IOException {
        startWithTopic();
        send("first of two", "second of two");
        int leader = group.leader();
        int follower = group.followers().get(0);
        group.followers().forEach(group::awaitCaughtUp);

        damage(firstFile(leader), "first of two");
        assertThat(read(0)).containsExactly("first of two", "second of two");

        group.stop(follower);
        damage(firstFile(follower), "second of two");
        Files.delete(new StorePaths(group.store(follower)).checkpoint());
        try (Stream<Path> files = Files.walk(group.store(follower).resolve("keel/raft"))) {
            for (Path segment : files.filter(
                            file -> file.getFileName().toString().startsWith("log_inprogress"))
                    .toList()) {
                damage(segment, "first of two");
            }
        }
        group.start(follower);
        await().atMost(EmbeddedGroup.PATIENCE)
                .until(() -> Files.mismatch(firstFile(leader), firstFile(follower)) == -1);
        group.awaitCaughtUp(follower);
        handOver(follower);
        assertThat(read(0)).containsExactly("first of two", "second of two");
    }

    @Test
    void aNodeMayRestartBeforeItJoinsAndMayLoseItsCommitLogAlone() throws IOException {
        group.start(1);
        await().until(() -> Files.exists(firstFile(1).resolveSibling("%020d".formatted(1 << 20))));
        group.stop(1);
        startWithTopic();
        send("before");
        int node = group.followers().get(0);
        group.awaitCaughtUp(node);
        group.stop(node);
        DiskOperations.deleteTree(SystemDisk.INSTANCE, firstFile(node).getParent());
        send("meanwhile");

        group.start(node);
        group.awaitCaughtUp(node);
        handOver(node);

        assertThat(read(0)).containsExactly("before", "meanwhile");
    }

    @Test
    void anotherNameServiceRoutesToWhicheverNodeLeads() throws IOException {
        try (EmbeddedBroker other = EmbeddedBroker.start(Map.of("brokerName", "broker-b"));
                Client client = connect(other.nameService())) {
            group.set("namesrvAddr", other.nameService() + ";" + group.nameService(1));
            group.start(1, 2, 3);
            for (int node : List.of(group.leader(), group.followers().get(0))) {
                handOver(node);
                await().ignoreExceptions()
                        .until(() -> client.nameService()
                                        .broker("broker-a")
                                        .address()
                                        .port()
                                == group.ports(node).broker());
            }
        }
    }

    @Test
    void aStoreWithOtherDataIsLeftAsItIs() throws IOException {
        startWithTopic();
        int stranger = group.followers().get(0);
        group.stop(stranger);
        group.wipe(stranger);
        group.startWith(stranger, Map.of());
        try (Producer producer = Producer.builder(group.nameService(stranger)).build()) {
            producer.send(Message.of("own", "not the group's"));
        }
        group.stop(stranger);

        group.start(stranger);

        await().atMost(EmbeddedGroup.PATIENCE)
                .untilAsserted(() ->
                        assertThat(group.ports(stranger).get("/health/ready")).contains("other data than the group's"));
        assertThat(new String(Files.readAllBytes(firstFile(stranger)), ISO_8859_1))
                .contains("not the group's")
                .doesNotContain("orders");
    }
}
