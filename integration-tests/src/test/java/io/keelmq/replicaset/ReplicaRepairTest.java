package io.keelmq.replicaset;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keelmq.client.Admin;
import io.keelmq.client.KeelException;
import io.keelmq.client.Message;
import io.keelmq.client.PopConsumer;
import io.keelmq.client.Producer;
import io.keelmq.client.StartPosition;
import io.keelmq.client.TopicSpec;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.store.internal.support.StorePaths;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests how nodes of a replica set catch up and repair lost or damaged data. */
@Tag("slow")
class ReplicaRepairTest extends ReplicaSetFixture {
    @Test
    void nodesThatWereDownOrWipedCatchUpAfterPurgeAndExpiry() throws IOException {
        replicaSet.set("raftMaxLogBytes", "1M");
        replicaSet.set("maxLogBytes", "4M");
        replicaSet.set("cleanResourceInterval", "100");
        startWithTopic();
        int leader = replicaSet.leader();
        int away = replicaSet.followers().get(0);
        int wiped = replicaSet.followers().get(1);
        replicaSet.awaitCaughtUp(away);
        replicaSet.stop(away);
        sendNoise(100);
        send("last");
        await().atMost(EmbeddedReplicaSet.TIMEOUT)
                .ignoreExceptions() // files are deleted while they are counted
                .until(() -> replicaSet.logOf(leader).getLongValue("start") > 20 << 20
                        && raftLogBytes(leader) < 15 << 20
                        && raftLogBytes(wiped) < 15 << 20);

        replicaSet.start(away);
        replicaSet.awaitCaughtUp(away);
        replicaSet.stop(wiped);
        replicaSet.wipe(wiped);
        replicaSet.start(wiped);
        replicaSet.awaitCaughtUp(wiped);

        for (int node : List.of(away, wiped)) {
            transferLeadershipTo(node);
            assertThat(read(100)).containsExactly("last");
        }
    }

    private void sendNoise(int count) {
        try (Producer producer = Producer.builder(replicaSet.nameServices()).build()) {
            byte[] noise = new byte[300_000];
            new Random(1).nextBytes(noise);
            for (int i = 0; i < count; i++) {
                producer.send(Message.of("orders", noise));
            }
        }
    }

    @Test
    void aDeposedLeaderFollowsALeaderWhoseRaftLogStartsWhereItsOwnDiverges() throws IOException {
        startWithTopic();
        int deposed = replicaSet.leader();
        int wiped = replicaSet.followers().get(0);
        int third = replicaSet.followers().get(1);
        send("before");
        replicaSet.stop(wiped);
        replicaSet.wipe(wiped);
        replicaSet.start(wiped);
        replicaSet.awaitCaughtUp(wiped);
        try (Producer producer = Producer.builder(replicaSet.nameService(deposed))
                .sendTimeout(Duration.ofSeconds(1))
                .build()) {
            replicaSet.stop(third, wiped);
            assertThatThrownBy(() -> producer.send(Message.of("orders", "astray")))
                    .isInstanceOf(KeelException.class);
        }
        replicaSet.stop(deposed);
        replicaSet.start(wiped, third);
        send("meanwhile");
        replicaSet.awaitCaughtUp(wiped);
        replicaSet.stop(wiped, third);

        replicaSet.start(wiped, deposed);
        replicaSet.leader();
        send("after");

        assertThat(read(0)).containsExactly("before", "meanwhile", "after");
    }

    @Test
    void aNodeThatCannotWriteItsRaftLogSaysSoAndGoesOnWhenItCan() throws IOException {
        startWithTopic();
        send("before");
        int leader = replicaSet.leader();
        int failing = replicaSet.followers().get(0);
        replicaSet.awaitCaughtUp(failing);
        List<Path> obstacles = obstructNextRaftSegment(failing);

        replicaSet.stop(leader); // a new term begins a new segment

        awaitProblem(failing, "it cannot write its Raft log");
        awaitProblem(failing, "it cannot write its Raft log", "NoSuchFileException"); // at its next try
        for (Path obstacle : obstacles) {
            Files.delete(obstacle);
        }
        replicaSet.leader();
        send("after");
        assertThat(read(0)).containsExactly("before", "after");
    }

    private void awaitProblem(int node, String... words) {
        await().atMost(EmbeddedReplicaSet.TIMEOUT)
                .untilAsserted(() ->
                        assertThat(replicaSet.ports(node).get("/api/cluster")).contains(words));
    }

    /** Puts a dangling link at every name that the next segment could get. */
    private List<Path> obstructNextRaftSegment(int node) throws IOException {
        Path open = openRaftSegment(node);
        List<Path> links = new ArrayList<>();
        for (int index = 0; index < 200; index++) {
            Path segment = open.resolveSibling("log_inprogress_" + index);
            if (!segment.equals(open)) {
                links.add(Files.createSymbolicLink(segment, open.resolveSibling("no such folder/file")));
            }
        }
        return links;
    }

    private long raftLogBytes(int node) throws IOException {
        try (Stream<Path> files = Files.walk(replicaSet.store(node).resolve("keel/raft"))) {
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

    private void damageRaftLog(int node, String text) throws IOException {
        damage(openRaftSegment(node), text);
    }

    private Path openRaftSegment(int node) throws IOException {
        try (Stream<Path> files = Files.walk(replicaSet.store(node).resolve("keel/raft"))) {
            return files.filter(file -> file.getFileName().toString().startsWith("log_inprogress"))
                    .findAny()
                    .orElseThrow();
        }
    }

    private Path secondFile(int node) {
        return firstFile(node).resolveSibling("%020d".formatted(1 << 20));
    }

    private Path firstFile(int node) {
        return replicaSet.store(node).resolve("commitlog").resolve("0".repeat(20));
    }

    @Test
    void damageIsRepairedFromAnotherNodeWhenItIsReadOrReplayed() throws IOException {
        startWithTopic();
        send("first of two", "second of two");
        int leader = replicaSet.leader();
        int follower = replicaSet.followers().get(0);
        replicaSet.followers().forEach(replicaSet::awaitCaughtUp);

        damage(firstFile(leader), "first of two");
        assertThat(read(0)).containsExactly("first of two", "second of two");

        replicaSet.stop(follower);
        damage(firstFile(follower), "second of two");
        Files.delete(new StorePaths(replicaSet.store(follower)).checkpoint());
        damageRaftLog(follower, "first of two");
        replicaSet.start(follower);
        await().atMost(EmbeddedReplicaSet.TIMEOUT)
                .until(() -> Files.mismatch(firstFile(leader), firstFile(follower)) == -1);
        replicaSet.awaitCaughtUp(follower);
        transferLeadershipTo(follower);
        assertThat(read(0)).containsExactly("first of two", "second of two");
    }

    @Test
    void damageIsRepairedForPopConsumersTimersAndRepeatedSends() throws IOException {
        startWithTopic();
        Path file = firstFile(replicaSet.leader());
        try (Admin admin = Admin.builder(replicaSet.nameServices()).build();
                Producer producer = Producer.builder(replicaSet.nameServices()).build()) {
            admin.createTopic(TopicSpec.of("unique").queues(1).attribute("dedup.window.seconds", "600"));
            Message unique =
                    Message.builder("unique").id("once").body("sent twice").build();
            producer.send(unique);
            producer.send(Message.of("orders", "to be popped"));
            producer.send(Message.builder("orders")
                    .body("to be released")
                    .delay(Duration.ofSeconds(3))
                    .build());
            for (String text : List.of("to be released", "to be popped", "sent twice")) {
                damage(file, text);
            }
            assertThat(producer.send(unique).offset()).isZero();
        }
        try (PopConsumer popper = PopConsumer.builder(replicaSet.nameServices(), "poppers", "orders")
                .startFrom(StartPosition.earliest())
                .start()) {
            List<String> popped = new ArrayList<>();
            await().atMost(EmbeddedReplicaSet.TIMEOUT).until(() -> {
                popper.receive(2, Duration.ofMinutes(5), Duration.ofSeconds(1))
                        .forEach(each -> popped.add(each.message().bodyText()));
                return popped.size() >= 2;
            });
            assertThat(popped).containsExactly("to be popped", "to be released");
        }
        assertThat(new String(Files.readAllBytes(file), ISO_8859_1))
                .doesNotContain("#o be released", "#o be popped", "#ent twice");
    }

    @Test
    void theReplicaSetRecoversWhenTheLastEntryIsTornOnAllRemainingNodes() throws IOException {
        startWithTopic();
        int leader = replicaSet.leader();
        List<Integer> followers = replicaSet.followers();
        send("whole", "torn by a power cut");
        followers.forEach(replicaSet::awaitCaughtUp);
        for (int node : followers) {
            replicaSet.stop(node);
            damageRaftLog(node, "torn by a power cut");
        }
        replicaSet.stop(leader);

        replicaSet.start(followers.get(0), followers.get(1));
        replicaSet.leader();
        send("afterwards");
        assertThat(read(0)).startsWith("whole").endsWith("afterwards");
    }

    @Test
    void aNodeThatHasLostItsOldestFilesFetchesThemAgain() throws IOException {
        startWithTopic();
        send("oldest");
        sendNoise(8);
        int node = replicaSet.followers().get(0);
        replicaSet.awaitCaughtUp(node);
        replicaSet.stop(node);
        Files.delete(firstFile(node));
        Files.delete(secondFile(node));

        replicaSet.start(node);
        transferLeadershipTo(node);

        assertThat(read(0)).startsWith("oldest");
        assertThat(read(5)).isNotEmpty();
        assertThat(secondFile(node))
                .hasSameBinaryContentAs(secondFile(replicaSet.followers().get(0)));
    }

    @Test
    void anElectedNodeThatCannotServeGivesUpLeadership() throws IOException {
        startWithTopic();
        send("sound only on the first leader", "on all");
        int away = replicaSet.leader();
        int damaged = replicaSet.followers().get(0);
        int behind = replicaSet.followers().get(1);
        replicaSet.followers().forEach(replicaSet::awaitCaughtUp);
        replicaSet.stop(behind);
        send("so that only one can be elected");
        replicaSet.awaitCaughtUp(damaged);
        replicaSet.stop(damaged, away);
        damage(firstFile(damaged), "sound only on the first leader");
        damage(
                firstFile(behind),
                "sound only on the first leader"); // this node does not notice the damage, and cannot repair the other
        Files.delete(new StorePaths(replicaSet.store(damaged)).checkpoint());

        replicaSet.start(damaged, behind);

        await().atMost(EmbeddedReplicaSet.TIMEOUT)
                .until(() -> replicaSet.ports(behind).isLeaderOf(1));
        assertThat(read(1)).containsExactly("on all", "so that only one can be elected");
    }

    @Test
    void aNodeMayRestartBeforeItJoinsAndMayLoseItsCommitLogAlone() throws IOException {
        replicaSet.start(1);
        await().until(() -> Files.exists(secondFile(1)));
        replicaSet.stop(1);
        startWithTopic();
        send("before");
        int node = replicaSet.followers().get(0);
        replicaSet.awaitCaughtUp(node);
        replicaSet.stop(node);
        DiskOperations.deleteTree(SystemDisk.INSTANCE, firstFile(node).getParent());
        send("meanwhile");

        replicaSet.start(node);
        replicaSet.awaitCaughtUp(node);
        transferLeadershipTo(node);

        assertThat(read(0)).containsExactly("before", "meanwhile");
    }

    @Test
    void aStoreWithOtherDataIsLeftAsItIs() throws IOException {
        startWithTopic();
        int outsider = replicaSet.followers().get(0);
        replicaSet.stop(outsider);
        replicaSet.wipe(outsider);
        replicaSet.startWith(outsider, Map.of());
        try (Producer producer =
                Producer.builder(replicaSet.nameService(outsider)).build()) {
            producer.send(Message.of("own", "not replicated"));
        }
        replicaSet.stop(outsider);

        replicaSet.start(outsider);

        await().atMost(EmbeddedReplicaSet.TIMEOUT)
                .untilAsserted(() -> assertThat(replicaSet.ports(outsider).get("/health/ready"))
                        .contains("does not belong to this replica set"));
        assertThat(new String(Files.readAllBytes(firstFile(outsider)), ISO_8859_1))
                .contains("not replicated")
                .doesNotContain("orders");
    }
}
