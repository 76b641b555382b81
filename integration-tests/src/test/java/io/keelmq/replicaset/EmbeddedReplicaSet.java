package io.keelmq.replicaset;

import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.Broker;
import io.keelmq.broker.internal.settings.EmbeddedSettings;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs the nodes of a replica set in this JVM. They are numbered from 1. */
public final class EmbeddedReplicaSet implements AutoCloseable {
    public static final Duration TIMEOUT = Duration.ofSeconds(40);

    private final Path folder;
    private final List<NodePorts> ports =
            Stream.generate(NodePorts::free).limit(5).toList();
    private final Map<Integer, Broker> running = new TreeMap<>();
    private final Map<String, String> common = new HashMap<>(Map.of("mappedFileSizeCommitLog", "1M"));

    public EmbeddedReplicaSet(Path folder) {
        this.folder = folder;
    }

    public void set(String key, String value) {
        common.put(key, value);
    }

    public NodePorts ports(int node) {
        return ports.get(node - 1);
    }

    public Path store(int node) {
        return folder.resolve("n" + node);
    }

    public String peer(int node) {
        return "n" + node + "@127.0.0.1:" + ports(node).raft();
    }

    public String nameService(int node) {
        return "127.0.0.1:" + ports(node).nameService();
    }

    public String nameServices() {
        return IntStream.rangeClosed(1, ports.size())
                .mapToObj(this::nameService)
                .collect(Collectors.joining(";"));
    }

    /** Starts these nodes. {@code raftPeers} lists three nodes, or as many as the highest number given. */
    public void start(int... nodes) throws IOException {
        int peers = Math.max(3, IntStream.of(nodes).max().orElseThrow());
        for (int node : nodes) {
            startWith(
                    node,
                    Map.of(
                            "raftNodeId",
                            "n" + node,
                            "raftPeers",
                            IntStream.rangeClosed(1, peers).mapToObj(this::peer).collect(Collectors.joining(","))));
        }
    }

    public void startWith(int node, Map<String, String> own) throws IOException {
        Map<String, String> all = new HashMap<>(common);
        all.putAll(ports(node).settings());
        all.put("storePathRootDir", store(node).toString());
        all.putAll(own);
        EmbeddedSettings settings = EmbeddedSettings.of(all, folder);
        running.put(node, Broker.start(settings.config(), settings.startupSettings()));
    }

    public void stop(int... nodes) throws IOException {
        for (int node : nodes) {
            running.remove(node).close();
        }
    }

    public void wipe(int node) throws IOException {
        DiskOperations.deleteTree(SystemDisk.INSTANCE, store(node));
    }

    /** Waits until all running nodes follow one leader, and returns that leader. */
    public int leader() {
        return await().atMost(TIMEOUT)
                .until(
                        () -> running.keySet().stream()
                                .filter(node -> ports(node).isLeaderOf(running.size()))
                                .findAny(),
                        Optional::isPresent)
                .orElseThrow();
    }

    public List<Integer> followers() {
        int leader = leader();
        return running.keySet().stream().filter(node -> node != leader).toList();
    }

    /** Waits until this node's CommitLog is as long as the leader's. */
    public void awaitCaughtUp(int node) {
        await().atMost(TIMEOUT)
                .ignoreExceptions()
                .until(() -> logOf(node).getLongValue("dispatched")
                        == logOf(leader()).getLongValue("written"));
    }

    public JSONObject logOf(int node) throws IOException {
        return ports(node).api("status").getJSONObject("log");
    }

    /** Stops the leader last. Otherwise it would wait three seconds for a stopping node to take over. */
    @Override
    public void close() {
        Map<Boolean, List<Integer>> byLeadership = running.keySet().stream()
                .collect(Collectors.partitioningBy(node -> ports(node).isLeaderOf(1)));
        closeInParallel(byLeadership.get(false));
        closeInParallel(byLeadership.get(true));
    }

    private void closeInParallel(List<Integer> nodes) {
        nodes.stream()
                .map(running::get)
                .map(broker -> CompletableFuture.runAsync(
                        () -> {
                            try {
                                broker.close();
                            } catch (IOException e) {
                                throw new UncheckedIOException(e);
                            }
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
