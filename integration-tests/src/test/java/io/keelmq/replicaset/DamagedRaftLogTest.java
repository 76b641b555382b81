package io.keelmq.replicaset;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Tests recovery when two nodes have acknowledged three messages, one of them is down, and the other's Raft log is
 * damaged.
 */
@Tag("slow")
class DamagedRaftLogTest extends ReplicaSetFixture {
    private int intact;
    private int damaged;
    private int behind;

    private static void copyTree(Path from, Path to) throws IOException {
        DiskOperations.deleteTree(SystemDisk.INSTANCE, to);
        try (Stream<Path> paths = Files.walk(from)) {
            for (Path path : paths.toList()) {
                Files.copy(path, to.resolve(from.relativize(path)));
            }
        }
    }

    @BeforeEach
    void damageTheOnlyRunningCopy() throws IOException {
        startWithTopic();
        intact = replicaSet.leader();
        damaged = replicaSet.followers().get(0);
        behind = replicaSet.followers().get(1);
        send("on all");
        replicaSet.awaitCaughtUp(damaged);
        replicaSet.stop(damaged);
        Path earlier = folder.resolve("earlier");
        copyTree(replicaSet.store(damaged), earlier);
        replicaSet.start(damaged);
        replicaSet.awaitCaughtUp(damaged);
        replicaSet.stop(behind);
        send("first", "second", "third");
        replicaSet.stop(damaged, intact);

        // As after a crash, only the Raft log has the three.
        Path log = Path.of("keel/raft/log");
        copyTree(replicaSet.store(damaged).resolve(log), earlier.resolve(log));
        copyTree(earlier, replicaSet.store(damaged));
        try (Stream<Path> paths = Files.walk(replicaSet.store(damaged).resolve(log))) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                Files.writeString(file, Files.readString(file, ISO_8859_1).replace("second", "#econd"), ISO_8859_1);
            }
        }
        replicaSet.start(damaged, behind);
        await().atMost(EmbeddedReplicaSet.TIMEOUT)
                .untilAsserted(() ->
                        assertThat(replicaSet.ports(behind).get("/api/cluster")).contains("Raft log is damaged"));
    }

    @Test
    void theNodeWaitsAndSaysSoAndNothingIsLostWhenTheIntactNodeReturns() throws IOException {
        String advice = "cluster accept-loss n" + damaged;
        assertThat(admin("cluster").out()).contains("no leader", "Raft log is damaged", advice);
        assertThat(admin("doctor").out()).contains("no-leader", "Raft log is damaged", advice);
        assertThat(admin("cluster accept-loss --yes n" + behind).failure(1)).contains("no loss to accept");
        assertThat(admin("cluster accept-loss n" + damaged).exitCode()).isNotZero();

        replicaSet.start(intact);
        replicaSet.awaitCaughtUp(damaged);
        transferLeadershipTo(damaged);
        send("after");

        assertThat(read(0)).containsExactly("on all", "first", "second", "third", "after");
    }

    @Test
    void anOperatorAcceptsTheLossAndTheIntactNodeThenStaysOut() throws IOException {
        assertThat(admin("cluster accept-loss --yes n" + damaged).lines())
                .singleElement()
                .asString()
                .contains("takes part again");
        replicaSet.leader();
        send("after", "so that it is longer", "than the old log", "by far");
        assertThat(read(0)).startsWith("on all", "first", "after");

        replicaSet.start(intact);

        await().atMost(EmbeddedReplicaSet.TIMEOUT)
                .untilAsserted(() -> assertThat(admin("cluster").out()).contains("gave up when a loss was accepted"));
        assertThat(Files.readString(replicaSet.store(intact).resolve("commitlog/" + "0".repeat(20)), ISO_8859_1))
                .contains("second", "third")
                .doesNotContain("by far");
    }

    @Test
    void theIntactNodeAndAWipedOneCanGoOnWithoutTheThird() throws IOException {
        replicaSet.stop(damaged, behind);
        replicaSet.wipe(behind);
        replicaSet.start(intact, behind);
        await().atMost(EmbeddedReplicaSet.TIMEOUT)
                .untilAsserted(() ->
                        assertThat(replicaSet.ports(behind).get("/api/cluster")).contains("accept-loss"));

        admin("cluster accept-loss --yes n" + behind).lines();

        replicaSet.leader();
        send("after");
        assertThat(read(0)).containsExactly("on all", "first", "second", "third", "after");
    }
}
