package io.keelmq.e2e;

import io.keelmq.replicaset.NodePorts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes a {@code broker.conf} for a test, with free loopback ports, its own store and small files. */
record BrokerConfFile(Path folder, int nameServicePort, int listenPort, int httpPort) {

    static BrokerConfFile in(Path folder, String... settings) throws IOException {
        Files.createDirectories(folder);
        NodePorts ports = NodePorts.free();
        BrokerConfFile node = new BrokerConfFile(folder, ports.nameService(), ports.broker(), ports.http());
        Files.writeString(Path.of(node.conf()), """
                namesrvListenPort=%d
                listenPort=%d
                storePathRootDir=%s
                mappedFileSizeCommitLog=1M
                maxHashSlotNum=1000
                maxIndexNum=10000
                %s
                httpListenPort=%d
                """.formatted(
                node.nameServicePort, node.listenPort, node.store(), String.join("\n", settings), node.httpPort));
        return node;
    }

    static ServerSocket listen(int port) throws IOException {
        return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    }

    String conf() {
        return folder.resolve("broker.conf").toString();
    }

    Path store() {
        return folder.resolve("store");
    }

    String nameService() {
        return "127.0.0.1:" + nameServicePort;
    }
}
