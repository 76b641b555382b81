package io.keelmq.broker.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.broker.internal.Broker;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Forms a replica set of two nodes on the loopback, so that {@code bin/archive-classes.sh} can put the loaded classes
 * into a CDS archive. A restarted node then rejoins sooner, because loading Ratis takes most of that time.
 */
public final class ReplicaArchiveTrainer {
    private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(60);

    private ReplicaArchiveTrainer() {}

    /** The only argument is an empty folder. */
    public static void main(String[] args) throws InterruptedException {
        Logging.prepare();
        int status = 1;
        try {
            train(Path.of(args[0]));
            status = 0;
        } catch (IOException | RuntimeException e) {
            System.err.println(e);
        }
        System.exit(status); // stopping the nodes would only cost time
    }

    private static void train(Path folder) throws IOException, InterruptedException {
        String peers;
        InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
        try (ServerSocket first = new ServerSocket(0, 1, loopback);
                ServerSocket second = new ServerSocket(0, 1, loopback)) {
            peers = "n1@127.0.0.1:" + first.getLocalPort() + ",n2@127.0.0.1:" + second.getLocalPort();
        }
        List<Broker> nodes = new ArrayList<>();
        for (String node : List.of("n1", "n2")) {
            nodes.add(ClassArchiveTrainer.start(
                    Files.createDirectory(folder.resolve(node)), "raftNodeId=" + node + "\nraftPeers=" + peers));
        }
        long startNanos = System.nanoTime();
        for (Broker node : nodes) {
            while (!isReady(node)) {
                if (System.nanoTime() - startNanos > TIMEOUT_NANOS) {
                    throw new IOException("the replica set did not form");
                }
                TimeUnit.MILLISECONDS.sleep(50);
            }
        }
    }

    private static boolean isReady(Broker node) throws IOException {
        URI health = URI.create("http://127.0.0.1:" + node.httpAddress().getPort() + "/health/ready");
        HttpURLConnection connection = (HttpURLConnection) health.toURL().openConnection(Proxy.NO_PROXY);
        try {
            return connection.getResponseCode() == HttpURLConnection.HTTP_OK
                    && new String(connection.getInputStream().readAllBytes(), UTF_8).contains("\"ready\"");
        } finally {
            connection.disconnect();
        }
    }
}
