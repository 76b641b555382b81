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
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ConditionTimeoutException;

/** Runs a replica set of broker processes, numbered from 1, and on request kills, pauses or wipes them or breaks their disks. */
final class ProcessReplicaSet implements AutoCloseable {
    private final Installation installation;
    private final Path folder;
    private final List<Integer> nodes;
    private final List<NodePorts> ports;
    private final Map<Integer, FaultyDisk> disks = new TreeMap<>();
    private final Map<Integer, ChildProcess> running = new ConcurrentHashMap<>();
    final PartitionProxy network = new PartitionProxy(() -> running.entrySet().stream()
            .collect(Collectors.toMap(
                    Map.Entry::getKey, node -> node.getValue().handle().pid())));

    ProcessReplicaSet(Installation installation, Path folder, int size) throws IOException, InterruptedException {
        this.installation = installation;
        this.folder = folder;
        nodes = IntStream.rangeClosed(1, size).boxed().toList();
        ports = Stream.generate(NodePorts::free).limit(size).toList();
        Path diskLibrary = FaultyDisk.compileLibrary(folder);
        String peers = nodes.stream()
                .map(node -> "n" + node + "@127.0.0.1:" + ports(node).proxy())
                .collect(Collectors.joining(","));
        for (int node : nodes) {
            disks.put(node, new FaultyDisk(diskLibrary, store(node)));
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

    List<Integer> nodes() {
        return nodes;
    }

    String nameServices() {
        return ports.stream().map(node -> "127.0.0.1:" + node.nameService()).collect(Collectors.joining(";"));
    }

    void start(List<Integer> chosen) throws IOException {
        for (int node : chosen) {
            running.put(
                    node,
                    installation.run(
                            disks.get(node).variables(),
                            "start-broker.sh",
                            "-c",
                            conf(node).toString()));
        }
        for (int node : chosen) {
            running.get(node).awaitOutput(Installation.READY);
        }
    }

    void kill(List<Integer> chosen) {
        chosen.forEach(node -> running.get(node).handle().destroyForcibly());
        chosen.forEach(node -> running.remove(node).close());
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

    /** Waits until each fault has made a system call fail, and returns the {@link System#nanoTime} of the first. */
    long breakDisks(Map<Integer, DiskFault> faults) {
        List<BooleanSupplier> fired = new ArrayList<>();
        faults.forEach((node, fault) -> {
            FaultyDisk disk = disks.get(node);
            int before = fault.failedCallsOn(disk);
            fired.add(() -> fault.failedCallsOn(disk) > before);
            disk.fail(fault.failure(), fault.areas());
        });
        ConditionFactory firing = awaiting().alias("a failed system call").pollInterval(Duration.ofMillis(2));
        firing.until(() -> fired.stream().anyMatch(BooleanSupplier::getAsBoolean));
        long firstNanos = System.nanoTime();
        firing.until(() -> fired.stream().allMatch(BooleanSupplier::getAsBoolean));
        return firstNanos;
    }

    void repairDisks() {
        disks.values().forEach(FaultyDisk::repair);
    }

    /** Counts the system calls that broken disks have failed, by failure and area. */
    Map<String, Integer> failedCalls() {
        Map<String, Integer> counts = new TreeMap<>();
        for (FaultyDisk.Failure failure : FaultyDisk.Failure.values()) {
            for (FaultyDisk.Area area : FaultyDisk.Area.values()) {
                disks.values()
                        .forEach(disk ->
                                counts.merge(failure + " " + area, disk.failedCalls(failure, area), Integer::sum));
            }
        }
        return counts;
    }

    /** Waits until every node has caught up with the leader's current log end, and returns the leader. */
    int awaitHealth() throws IOException {
        try {
            long end = awaiting().until(() -> writtenAt(leader()), written -> true);
            awaiting().until(() -> Collections.min(writtenAtEach()) >= end);
            return awaiting().until(this::leader, node -> true);
        } catch (ConditionTimeoutException e) {
            throw new AssertionError("the replica set has not recovered" + outputs(), e);
        }
    }

    /** The end of each running node's output. */
    String outputs() {
        StringBuilder said = new StringBuilder();
        running.forEach((node, child) -> {
            said.append("\n--- n").append(node).append('\n');
            try {
                List<String> lines = child.output()
                        .lines()
                        .filter(line -> !line.strip().startsWith("at ") && !line.contains("NetworkLoop"))
                        .toList();
                said.append(String.join("\n", lines.subList(Math.max(0, lines.size() - 30), lines.size())));
            } catch (IOException unreadable) {
                said.append(unreadable);
            }
        });
        return said.toString();
    }

    /** Waits until the leader of the other nodes reports the victims as down or failing, and returns that leader. */
    int awaitReportedDown(List<Integer> victims) {
        int healthy = nodes.size() - victims.size();
        return awaitNodeOutside(victims, node -> node.isLeaderOf(healthy) && !node.isLeaderOf(healthy + 1));
    }

    void awaitLeaderOutside(List<Integer> victims) {
        awaitNodeOutside(victims, node -> node.isLeaderOf(0));
    }

    private int awaitNodeOutside(List<Integer> victims, Predicate<NodePorts> wanted) {
        try {
            return awaiting()
                    .until(
                            () -> nodes.stream()
                                    .filter(node -> !victims.contains(node) && wanted.test(ports(node)))
                                    .findAny(),
                            Optional::isPresent)
                    .orElseThrow();
        } catch (ConditionTimeoutException e) {
            throw new AssertionError("no leader carries on without " + victims + outputs(), e);
        }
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
                        .containsEntry("leases", 0)
                        .containsEntry("transactions", 0));
    }

    private static ConditionFactory awaiting() {
        return await().atMost(ChildProcess.TIMEOUT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .ignoreExceptions();
    }

    private int leader() {
        return nodes.stream()
                .filter(node -> ports(node).isLeaderOf(nodes.size()))
                .findAny()
                .orElseThrow();
    }

    private long writtenAt(int node) throws IOException {
        return ports(node).api("status").getJSONObject("log").getLongValue("written");
    }

    private Set<Long> writtenAtEach() throws IOException {
        Set<Long> ends = new HashSet<>();
        for (int node : nodes) {
            ends.add(writtenAt(node));
        }
        return ends;
    }

    /** Waits until the CommitLogs have equal length, and hashes each. */
    Map<String, String> logDigests() throws IOException, GeneralSecurityException {
        long end = Collections.min(awaiting().until(this::writtenAtEach, ends -> ends.size() == 1));
        Map<String, String> digests = new TreeMap<>();
        for (int node : nodes) {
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
