package io.keelmq.replicaset;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.protocol.internal.body.JsonBody;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLConnection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * Reserves a block of ports for one node. They are below the ephemeral range, so they are still free when the node
 * restarts.
 */
public record NodePorts(int nameService) {
    private static final int EACH = 10;
    private static final List<ServerSocket> CLAIMS = new CopyOnWriteArrayList<>();
    private static final AtomicInteger NEXT =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(1000));

    public static NodePorts free() {
        while (true) {
            int first = 12_000 + NEXT.getAndIncrement() % 1000 * EACH;
            if (IntStream.range(first, first + EACH).allMatch(NodePorts::isFree) && claim(first + EACH - 1)) {
                return new NodePorts(first);
            }
        }
    }

    /** The first port of three blocks in a row. */
    public static int freeForThree() {
        while (true) {
            int first = free().nameService;
            if (free().nameService == first + EACH && free().nameService == first + 2 * EACH) {
                return first;
            }
        }
    }

    /** Holds one port of the block, which keeps tests in other JVMs out of it. */
    private static boolean claim(int port) {
        try {
            return CLAIMS.add(new ServerSocket(port, 1, InetAddress.getLoopbackAddress()));
        } catch (IOException taken) {
            return false;
        }
    }

    private static boolean isFree(int port) {
        try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return probe.isBound();
        } catch (IOException taken) {
            return false;
        }
    }

    public int broker() {
        return nameService + 4;
    }

    public int raft() {
        return nameService + 5;
    }

    public int http() {
        return nameService + 6;
    }

    public int proxy() {
        return nameService + 7;
    }

    public Map<String, String> settings() {
        return Map.of(
                "namesrvListenPort", "" + nameService, "listenPort", "" + broker(), "httpListenPort", "" + http());
    }

    public String get(String path) throws IOException {
        URLConnection connection =
                URI.create("http://127.0.0.1:" + http() + path).toURL().openConnection();
        connection.setConnectTimeout(2000);
        connection.setReadTimeout(2000);
        try (InputStream in = connection.getInputStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    public JSONObject api(String operation) throws IOException {
        return JsonBody.decode(get("/api/" + operation).getBytes(UTF_8), json -> json);
    }

    /** Whether this node is the leader, and at least this many nodes, including itself, are healthy. */
    public boolean isLeaderOf(int nodes) {
        try {
            JSONObject replicaSet = api("cluster").getJSONObject("group");
            return replicaSet.get("node").equals(replicaSet.get("leader"))
                    && replicaSet.getJSONArray("nodes").stream()
                                    .map(JSONObject.class::cast)
                                    .filter(node -> !node.containsKey("problem")
                                            && !node.get("role").equals("joining"))
                                    .count()
                            >= nodes;
        } catch (IOException away) {
            return false;
        }
    }
}
