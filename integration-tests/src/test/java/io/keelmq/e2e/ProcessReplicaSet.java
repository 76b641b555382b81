package io.keelmq.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.replicaset.NodePorts;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ConditionTimeoutException;

/** Runs a replica set of three broker processes, numbered from 1, and kills, pauses or wipes them on request. */
final class ProcessReplicaSet implements AutoCloseable {
    static final List<Integer> ALL = List.of(1, 2, 3);

    private final Installation installation;
    private final Path folder;
    private final List<NodePorts> ports =
            Stream.generate(NodePorts::free).limit(ALL.size()).toList();
    private final Map<Integer, ChildProcess> running = new ConcurrentHashMap<>();
    final PartitionProxy network = new PartitionProxy(() -> running.entrySet().stream()
            .collect(Collectors.toMap(
                    Map.Entry::getKey, node -> node.getValue().handle().pid())));

    ProcessReplicaSet(Installation installation, Path folder) throws IOException {
        this.installation = installation;
        this.folder = folder;
        String peers = ALL.stream()
                .map(node -> "n" + node + "@127.0.0.1:" + ports(node).proxy())
                .collect(Collectors.joining(","));
        for (int node : ALL) {
            network.connect(node, ports(node).proxy(), ports(node).raft());
            Files.writeString(
                    conf(node),
                    """
                raftNodeId=n%d
                raftPeers=%s
                raftListenPort=%d
                raftMaxLogBytes=1M
                storePathRootDir=%s
                mappedFileSizeCommitLog=4M
                maxHashSlotNum=10000
                maxIndexNum=100000
                transactionTimeOut=1000
                transactionCheckInterval=1000
                transactionCheckMax=1000
                """.formatted(node, peers, ports(node).raft(), store(node))
                            + ports(node).settings().entrySet().stream()
                                    .map(Object::toString)
                                    .collect(Collectors.joining("\n")));
        }
    }

    private NodePorts ports(int node) {
        return ports.get(node - 1);
    }

    private Path conf(int node) {
        return folder.resolve("n" + node + ".conf");
    }

    private Path store(int node) {
        return folder.resolve("n" + node);
    }

    String nameServices() {
        return ports.stream().map(node -> "127.0.0.1:" + node.nameService()).collect(Collectors.joining(";"));
    }

    void start(List<Integer> nodes) throws IOException {
        for (int node : nodes) {
            running.put(
                    node, installation.run("start-broker.sh", "-c", conf(node).toString()));
        }
        for (int node : nodes) {
            running.get(node).awaitOutput(Installation.READY);
        }
    }

    void kill(List<Integer> nodes) {
        nodes.forEach(node -> running.get(node).handle().destroyForcibly());
        nodes.forEach(node -> running.remove(node).close());
    }

    void stop(int node) throws IOException, InterruptedException {
        signal(node, "TERM");
        ChildProcess stopping = running.get(node);
        if (catchThrowable(() -> stopping.handle().onExit().get(10, TimeUnit.SECONDS)) != null) {
            signal(node, "QUIT"); // a thread dump, for the report
            System.out.println(stopping.awaitOutput("JNI global refs").output());
        }
        stopping.awaitExit();
        assertThat(stopping.output()).contains("KeelMQ has stopped").doesNotContain("Ratis does not stop");
        running.remove(node);
    }

    void signal(int node, String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder(
                                "bash",
                                "-c",
                                "kill -" + name + " "
                                        + running.get(node).handle().pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    void wipe(int node) throws IOException {
        DiskOperations.deleteTree(SystemDisk.INSTANCE, store(node));
    }

    /** Waits until every node has caught up with the leader's current log end, and returns the leader. */
    int awaitHealth() throws IOException {
        try {
            long end = awaiting().until(() -> writtenAt(leader()), written -> true);
            awaiting().until(() -> writtenAt(1) >= end && writtenAt(2) >= end && writtenAt(3) >= end);
            return awaiting().until(this::leader, node -> true);
        } catch (ConditionTimeoutException e) {
            throw new AssertionError("the replica set has not recovered" + outputs(), e);
        }
    }

    /** The output of the running nodes. */
    String outputs() {
        StringBuilder said = new StringBuilder();
        running.forEach((node, child) -> {
            said.append("\n--- n").append(node).append('\n');
            try {
                said.append(child.output());
            } catch (IOException unreadable) {
                said.append(unreadable);
            }
        });
        return said.toString();
    }

    /** Waits until the leader of the other two nodes reports the victim as down, and returns that leader. */
    int awaitReportedDown(int victim) {
        return awaiting()
                .until(
                        () -> ALL.stream()
                                .filter(node -> node != victim
                                        && ports(node).isLeaderOf(2)
                                        && !ports(node).isLeaderOf(3))
                                .findAny(),
                        Optional::isPresent)
                .orElseThrow();
    }

    void awaitFirstBytes(int node) {
        Path first = store(node).resolve("commitlog").resolve("0".repeat(20));
        awaiting().pollInterval(Duration.ofMillis(10)).until(() -> {
            try (InputStream in = Files.newInputStream(first)) {
                return ByteBuffer.wrap(in.readNBytes(Integer.BYTES)).getInt() != 0;
            }
        });
    }

    void awaitNothingPending() {
        awaiting()
                .untilAsserted(() -> assertThat(ports(leader()).api("status"))
                        .containsEntry("timers", 0)
                        .containsEntry("transactions", 0));
    }

    private static ConditionFactory awaiting() {
        return await().atMost(ChildProcess.TIMEOUT).pollDelay(Duration.ZERO).ignoreExceptions();
    }

    private int leader() {
        return ALL.stream()
                .filter(node -> ports(node).isLeaderOf(ALL.size()))
                .findAny()
                .orElseThrow();
    }

    private long writtenAt(int node) throws IOException {
        return ports(node).api("status").getJSONObject("log").getLongValue("written");
    }

    /** Waits until the CommitLogs have equal length, and hashes each. */
    Map<String, String> logDigests() throws IOException, GeneralSecurityException {
        awaiting().until(() -> writtenAt(1) == writtenAt(2) && writtenAt(2) == writtenAt(3));
        long end = writtenAt(1);
        Map<String, String> digests = new TreeMap<>();
        for (int node : ALL) {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            for (long start = 0; start < end; start += 4 << 20) {
                digest.update(
                        Files.readAllBytes(store(node).resolve("commitlog").resolve("%020d".formatted(start))), 0, (int)
                                Math.min(4 << 20, end - start));
            }
            digests.put("n" + node, HexFormat.of().formatHex(digest.digest()));
        }
        return digests;
    }

    @Override
    public void close() throws IOException {
        try (network) {
            kill(List.copyOf(running.keySet()));
        }
    }
}
