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

@Tag("slow")
class ReplicaRepairTest extends ReplicaSetFixture {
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
        sendNoise(100);
        send("last");
        await().atMost(EmbeddedReplicaSet.PATIENCE)
                .ignoreExceptions() // files go while they are counted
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

    private void sendNoise(int count) {
        try (Producer producer = Producer.builder(group.nameServices()).build()) {
            byte[] noise = new byte[300_000];
            new Random(1).nextBytes(noise);
            for (int i = 0; i < count; i++) {
                producer.send(Message.of("orders", noise));
            }
        }
    }

    @Test
    void aDeposedLeaderFollowsOneWhoseRaftLogBeginsWhereItsOwnGoesAstray() throws IOException {
        startWithTopic();
        int deposed = group.leader();
        int wiped = group.followers().get(0);
        int third = group.followers().get(1);
        send("before");
        group.stop(wiped);
        group.wipe(wiped);
        group.start(wiped);
        group.awaitCaughtUp(wiped);
        try (Producer producer = Producer.builder(group.nameService(deposed))
                .sendTimeout(Duration.ofSeconds(1))
                .build()) {
            group.stop(third, wiped);
            assertThatThrownBy(() -> producer.send(Message.of("orders", "astray")))
                    .isInstanceOf(KeelException.class);
        }
        group.stop(deposed);
        group.start(wiped, third);
        send("meanwhile");
        group.awaitCaughtUp(wiped);
        group.stop(wiped, third);

        group.start(wiped, deposed);
        group.leader();
        send("after");

        assertThat(read(0)).containsExactly("before", "meanwhile", "after");
    }

    @Test
    void aNodeThatCannotWriteItsRaftLogSaysSoAndGoesOnWhenItCan() throws IOException {
        startWithTopic();
        send("before");
        int leader = group.leader();
        int failing = group.followers().get(0);
        group.awaitCaughtUp(failing);
        List<Path> obstacles = obstructNextRaftSegment(failing);

        group.stop(leader); // a new term begins a new segment

        awaitProblem(failing, "it cannot write its Raft log");
        awaitProblem(failing, "it cannot flush its Raft log to disk", "NoSuchFileException"); // at its next try
        for (Path obstacle : obstacles) {
            Files.delete(obstacle);
        }
        group.leader();
        send("after");
        assertThat(read(0)).containsExactly("before", "after");
    }

    private void awaitProblem(int node, String... words) {
        await().atMost(EmbeddedReplicaSet.PATIENCE)
                .untilAsserted(
                        () -> assertThat(group.ports(node).get("/api/cluster")).contains(words));
    }

    /** With links that lead nowhere, under each name that it may get. */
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

    private void damageRaftLog(int node, String text) throws IOException {
        damage(openRaftSegment(node), text);
    }

    private Path openRaftSegment(int node) throws IOException {
        try (Stream<Path> files = Files.walk(group.store(node).resolve("keel/raft"))) {
            return files.filter(file -> file.getFileName().toString().startsWith("log_inprogress"))
                    .findAny()
                    .orElseThrow();
        }
    }

    private Path secondFile(int node) {
        return firstFile(node).resolveSibling("%020d".formatted(1 << 20));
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
        damageRaftLog(follower, "first of two");
        group.start(follower);
        await().atMost(EmbeddedReplicaSet.PATIENCE)
                .until(() -> Files.mismatch(firstFile(leader), firstFile(follower)) == -1);
        group.awaitCaughtUp(follower);
        handOver(follower);
        assertThat(read(0)).containsExactly("first of two", "second of two");
    }

    @Test
    void damageIsMendedForPopConsumersTimersAndRepeatedSends() throws IOException {
        startWithTopic();
        Path file = firstFile(group.leader());
        try (Admin admin = Admin.builder(group.nameServices()).build();
                Producer producer = Producer.builder(group.nameServices()).build()) {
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
        try (PopConsumer popper = PopConsumer.builder(group.nameServices(), "poppers", "orders")
                .startFrom(StartPosition.earliest())
                .start()) {
            List<String> popped = new ArrayList<>();
            await().atMost(EmbeddedReplicaSet.PATIENCE).until(() -> {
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
    void theGroupComesBackWhenTheLastEntryIsTornOnAllThatRemain() throws IOException {
        startWithTopic();
        int leader = group.leader();
        List<Integer> followers = group.followers();
        send("whole", "torn by a power cut");
        followers.forEach(group::awaitCaughtUp);
        for (int node : followers) {
            group.stop(node);
            damageRaftLog(node, "torn by a power cut");
        }
        group.stop(leader);

        group.start(followers.get(0), followers.get(1));
        group.leader();
        send("afterwards");
        assertThat(read(0)).startsWith("whole").endsWith("afterwards");
    }

    @Test
    void aNodeThatHasLostItsOldestFilesFetchesThemAgain() throws IOException {
        startWithTopic();
        send("oldest");
        sendNoise(8);
        int node = group.followers().get(0);
        group.awaitCaughtUp(node);
        group.stop(node);
        Files.delete(firstFile(node));
        Files.delete(secondFile(node));

        group.start(node);
        handOver(node);

        assertThat(read(0)).startsWith("oldest");
        assertThat(read(5)).isNotEmpty();
        assertThat(secondFile(node))
                .hasSameBinaryContentAs(secondFile(group.followers().get(0)));
    }

    @Test
    void aNodeThatIsElectedButCannotServePassesTheLeadOn() throws IOException {
        startWithTopic();
        send("sound only on the first leader", "on all");
        int away = group.leader();
        int damaged = group.followers().get(0);
        int behind = group.followers().get(1);
        group.followers().forEach(group::awaitCaughtUp);
        group.stop(behind);
        send("so that only one can be elected");
        group.awaitCaughtUp(damaged);
        group.stop(damaged, away);
        damage(firstFile(damaged), "sound only on the first leader");
        damage(firstFile(behind), "sound only on the first leader"); // it does not notice, and cannot help
        Files.delete(new StorePaths(group.store(damaged)).checkpoint());

        group.start(damaged, behind);

        await().atMost(EmbeddedReplicaSet.PATIENCE)
                .until(() -> group.ports(behind).leads(1));
        assertThat(read(1)).containsExactly("on all", "so that only one can be elected");
    }

    @Test
    void aNodeMayRestartBeforeItJoinsAndMayLoseItsCommitLogAlone() throws IOException {
        group.start(1);
        await().until(() -> Files.exists(secondFile(1)));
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

        await().atMost(EmbeddedReplicaSet.PATIENCE)
                .untilAsserted(() -> assertThat(group.ports(stranger).get("/health/ready"))
                        .contains("does not belong to this replica set"));
        assertThat(new String(Files.readAllBytes(firstFile(stranger)), ISO_8859_1))
                .contains("not the group's")
                .doesNotContain("orders");
    }
}
