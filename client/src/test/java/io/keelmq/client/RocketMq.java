package io.keelmq.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;

/** Runs Apache RocketMQ's name server and broker on loopback, each in its own process, from the test class path. */
final class RocketMq implements AutoCloseable {
    /** A placeholder in the settings for this instance's name server address. */
    static final String OWN_NAME_SERVER = "{own}";

    private final Path folder;
    private final int nameServerPort = freePort();
    private final Process nameServer;
    private Process broker;

    RocketMq(Map<String, String> settings) {
        try {
            folder = Files.createTempDirectory("rocketmq-");
            Files.writeString(folder.resolve("namesrv.conf"), "bindAddress=127.0.0.1\nlistenPort=" + nameServerPort);
            StringBuilder conf =
                    new StringBuilder("""
                    brokerName=broker-a
                    bindAddress=127.0.0.1
                    brokerIP1=127.0.0.1
                    brokerIP2=127.0.0.1
                    mappedFileSizeCommitLog=67108864
                    diskMaxUsedSpaceRatio=95
                    brokerFastFailureEnable=false
                            registerNameServerPeriod=10000
                    namesrvAddr=%s
                    listenPort=%d
                    haListenPort=%d
                    storePathRootDir=%s
                    """.formatted(nameService(), freePort(), freePort(), folder.resolve("store")));
            settings.forEach(
                    (key, value) -> conf.append(key + "=" + value.replace(OWN_NAME_SERVER, nameService()) + "\n"));
            Files.writeString(folder.resolve("broker.conf"), conf);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        nameServer = launch("namesrv", "org.apache.rocketmq.namesrv.NamesrvStartup");
        try {
            broker = launchBroker();
        } catch (RuntimeException | AssertionError e) {
            nameServer.destroyForcibly();
            throw e;
        }
    }

    /** Returns a free port whose VIP channel port, two below, is also free. */
    private static int freePort() {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        while (true) {
            try (ServerSocket port = new ServerSocket(0, 1, loopback);
                    ServerSocket vip = new ServerSocket(port.getLocalPort() - 2, 1, loopback)) {
                return vip.getLocalPort() + 2;
            } catch (BindException taken) {
                // The system will choose another.
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private Process launchBroker() {
        Process process = launch("broker", "org.apache.rocketmq.broker.BrokerStartup");
        // On a busy machine its first registration times out, and it reports success all the same.
        try (Admin admin = Admin.builder(nameService()).build()) {
            await().atMost(Duration.ofMinutes(2))
                    .ignoreException(KeelException.class)
                    .until(() -> !admin.topics().isEmpty());
        } catch (RuntimeException e) {
            process.destroyForcibly();
            throw e;
        }
        return process;
    }

    private Process launch(String part, String mainClass) {
        Path output = folder.resolve(part + ".out");
        Process process;
        try {
            process = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-Xmx768m",
                            "-XX:TieredStopAtLevel=1",
                            "-Duser.home=" + folder,
                            "-Drocketmq.home.dir=" + folder,
                            "--add-opens=java.base/java.nio=ALL-UNNAMED",
                            "--add-opens=java.base/jdk.internal.ref=ALL-UNNAMED",
                            "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
                            "-cp",
                            System.getProperty("java.class.path"),
                            mainClass,
                            "-c",
                            folder.resolve(part + ".conf").toString())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> !process.isAlive() || Files.readString(output).contains("boot success"));
            assertThat(Files.readString(output)).contains("boot success");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return process;
    }

    String nameService() {
        return "127.0.0.1:" + nameServerPort;
    }

    void restartBroker() {
        broker.destroy();
        broker.onExit().join();
        broker = launchBroker();
    }

    @Override
    public void close() {
        broker.destroyForcibly().onExit().join();
        nameServer.destroyForcibly().onExit().join();
        try (Stream<Path> all = Files.walk(folder)) {
            all.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
