package io.keelmq.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.replicaset.NodePorts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests a replica set whose host names have underscores, as in Docker Compose. It needs processes, because a JVM reads
 * its hosts file only at startup.
 */
@Tag("slow")
class UnderscoreHostsIT {
    @TempDir
    Path folder;

    private final List<NodePorts> ports =
            Stream.generate(NodePorts::free).limit(3).toList();

    private String peer(int node) {
        return "n%d@shop_mq_%d:%d".formatted(node, node, ports.get(node - 1).raft());
    }

    private ChildProcess start(
            Installation installation, int node, int peers, TestCertificateAuthority authority, String certified)
            throws Exception {
        TestCertificateAuthority.Issued issued = authority.issue(certified);
        Path hosts = Files.writeString(
                folder.resolve("hosts" + node), "127.0.0.1 localhost shop_mq_1 shop_mq_2 shop_mq_3\n");
        Map<String, String> settings = new HashMap<>(ports.get(node - 1).settings());
        settings.put("raftNodeId", "n" + node);
        settings.put(
                "raftPeers",
                IntStream.rangeClosed(1, peers).mapToObj(this::peer).collect(Collectors.joining(",")));
        settings.put("storePathRootDir", folder.resolve("n" + node).toString());
        settings.put("mappedFileSizeCommitLog", "1M");
        settings.put("tls.server.mode", "permissive");
        settings.put("tls.server.certPath", issued.certificate().toString());
        settings.put("tls.server.keyPath", issued.key().toString());
        settings.put("raftTrustCertPath", authority.file().toString());
        Path conf = Files.write(
                folder.resolve("n" + node + ".conf"),
                settings.entrySet().stream().map(Object::toString).toList());
        return installation.run(
                Map.of("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Djdk.net.hosts.file=" + hosts),
                "start-broker.sh",
                "-c",
                conf.toString());
    }

    @Test
    void theyFormAReplicaSetOverTlsAndACertificateMustStillNameItsHost() throws Exception {
        TestCertificateAuthority authority = new TestCertificateAuthority(folder.resolve("authority"));
        String nameServices =
                ports.stream().map(node -> "127.0.0.1:" + node.nameService()).collect(Collectors.joining(";"));
        try (Installation installation = Installation.linked(folder)) {
            start(installation, 1, 2, authority, "shop_mq_1");
            start(installation, 2, 2, authority, "shop_mq_2");
            ChildProcess misnamed =
                    start(installation, 3, 3, authority, "shop_mq_9").awaitOutput(Installation.READY);
            await().atMost(ChildProcess.TIMEOUT).until(() -> ports.stream().anyMatch(node -> node.isLeaderOf(2)));

            ChildProcess refused = installation.run("admin.sh", "-n", nameServices, "cluster", "add", peer(3));
            refused.awaitExit(1);
            assertThat(refused.output()).contains("no subject alternative name that matches shop_mq_3");

            misnamed.close();
            start(installation, 3, 3, authority, "shop_mq_3").awaitOutput(Installation.READY);
            installation
                    .run("admin.sh", "-n", nameServices, "cluster", "add", peer(3))
                    .awaitExit(0);
            await().atMost(ChildProcess.TIMEOUT).until(() -> ports.stream().anyMatch(node -> node.isLeaderOf(3)));
        }
    }
}
