package io.keelmq.e2e;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Simulates network partitions with a TCP proxy in front of each node. It identifies the connecting node through
 * Linux's {@code /proc}.
 */
final class PartitionProxy implements AutoCloseable {
    private final Set<Closeable> open = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Supplier<Map<Integer, Long>> pidsByNode;
    private List<Integer> cutOff = List.of();

    PartitionProxy(Supplier<Map<Integer, Long>> pidsByNode) {
        this.pidsByNode = pidsByNode;
    }

    void connect(int node, int proxyPort, int ownPort) throws IOException {
        ServerSocket listener = new ServerSocket(proxyPort, 50, InetAddress.getLoopbackAddress());
        open.add(listener);
        threads.execute(() -> {
            try {
                while (true) {
                    Socket caller = listener.accept();
                    threads.execute(() -> relay(caller, node, ownPort));
                }
            } catch (IOException closed) {
                open.remove(listener);
            }
        });
    }

    /** Holds back all traffic between these nodes and the others, as a real partition does. No nodes end the partition. */
    synchronized void cutOff(List<Integer> nodes) {
        cutOff = nodes;
        notifyAll();
    }

    private synchronized void awaitConnectivity(int from, int to) throws InterruptedException {
        while (cutOff.contains(from) != cutOff.contains(to)) {
            wait();
        }
    }

    private void relay(Socket caller, int node, int ownPort) {
        open.add(caller);
        try (caller;
                Socket callee = new Socket(InetAddress.getLoopbackAddress(), ownPort)) {
            int from = ownerOf(caller);
            threads.execute(() -> pump(callee, caller, from, node));
            pump(caller, callee, from, node);
        } catch (IOException | UncheckedIOException down) {
            // The caller sees its connection closed.
        } finally {
            open.remove(caller);
        }
    }

    private void pump(Socket in, Socket out, int from, int to) {
        byte[] buffer = new byte[64 << 10];
        try (in;
                out) {
            out.setTcpNoDelay(true);
            for (int count; (count = in.getInputStream().read(buffer)) > 0; ) {
                awaitConnectivity(from, to);
                out.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException | InterruptedException ended) {
            // Both are closed.
        }
    }

    /** Matches both ports, because connections to different destinations may share a local port. */
    private int ownerOf(Socket caller) throws IOException {
        Set<String> sockets = new HashSet<>();
        for (String table : List.of("/proc/net/tcp", "/proc/net/tcp6")) {
            if (Files.exists(Path.of(table))) {
                Files.readAllLines(Path.of(table)).stream()
                        .map(line -> line.strip().split(" +", -1))
                        .filter(row -> row[1].endsWith(":%04X".formatted(caller.getPort()))
                                && row[2].endsWith(":%04X".formatted(caller.getLocalPort())))
                        .forEach(row -> sockets.add("socket:[" + row[9] + "]"));
            }
        }
        return pidsByNode.get().entrySet().stream()
                .filter(node -> hasAny(node.getValue(), sockets))
                .map(Map.Entry::getKey)
                .findAny()
                .orElseThrow(() -> new IOException("the caller has gone"));
    }

    private static boolean hasAny(long pid, Set<String> sockets) {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/" + pid + "/fd"))) {
            return descriptors.anyMatch(descriptor -> {
                try {
                    return sockets.contains(Files.readSymbolicLink(descriptor).toString());
                } catch (IOException closed) {
                    return false;
                }
            });
        } catch (IOException | UncheckedIOException ended) {
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        threads.shutdownNow();
        for (Closeable each : open) {
            each.close();
        }
    }
}
