package io.keelmq.e2e;

import static io.keelmq.e2e.Installation.READY;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.replicaset.NodePorts;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the scripts in {@code bin}, run from another folder and installed under a path with spaces. */
class ScriptsIT {
    private static final String START = "start-broker.sh";
    private static final String STOP = "stop-broker.sh";

    @TempDir
    Path folder;

    private Installation installation;

    @BeforeEach
    void install() throws Exception {
        installation = Installation.linked(folder);
    }

    @AfterEach
    void uninstall() throws IOException {
        installation.close();
    }

    @Test
    void theArchiveHoldsTheProductAndNothingOfTheTests() throws Exception {
        installation = Installation.release(Files.createDirectory(folder.resolve("release")));
        assertThat(installation.home().resolve("conf").toFile().list())
                .containsExactlyInAnyOrder("alerts.yml", "broker.conf", "keelmq.service", "logback.xml");
        try (Stream<Path> jars = Files.list(installation.home().resolve("lib"))) {
            assertThat(jars.map(jar -> jar.getFileName().toString()))
                    .isNotEmpty()
                    .allMatch(
                            name -> name.matches(
                                    "(keelmq|netty|fastjson2|slf4j-api|logback|picocli|HdrHistogram|jspecify|prometheus|uplot|snakeyaml-engine|ratis|jakarta\\.annotation)-.*"))
                    .noneMatch(name -> name.startsWith("netty-all") || name.contains("-4.1."));
        }
    }

    @Test
    @Tag("slow")
    void theTrialReplicaSetServesWithoutOneOfItsNodes() throws Exception {
        int port = NodePorts.freeForThree();
        String nameServices = "127.0.0.1:%d;127.0.0.1:%d;127.0.0.1:%d".formatted(port, port + 10, port + 20);
        Map<String, String> variables = Map.of("NAMESRV_ADDR", nameServices);
        try {
            assertThat(installation
                            .run(variables, "start-cluster.sh", "--dir", "my group", "--port", "" + port)
                            .awaitExit(0)
                            .output())
                    .contains("leader", nameServices);
            installation
                    .run(variables, "admin.sh", "send", "--topic", "orders", "hello")
                    .awaitExit(0);
            installation.run("stop-broker.sh", "-c", "my group/n1.conf").awaitExit(0);
            assertThat(installation
                            .run(variables, "admin.sh", "consume", "--topic", "orders")
                            .awaitExit(0)
                            .output())
                    .contains("hello");
        } finally {
            installation.run("start-cluster.sh", "--dir", "my group", "--stop").awaitExit(0);
        }
        assertThat(installation.run("stop-broker.sh").awaitExit(0).output()).contains("is not running");
    }

    @Test
    void theQuickStartWorksWithTheShippedSettings() throws Exception {
        installation = Installation.release(Files.createDirectory(folder.resolve("release")));
        BrokerConfFile ports = BrokerConfFile.in(folder);
        Map<String, String> variables = Map.of(
                "KEELMQ_NAMESRV_LISTEN_PORT",
                String.valueOf(ports.nameServicePort()),
                "KEELMQ_LISTEN_PORT",
                String.valueOf(ports.listenPort()),
                "KEELMQ_HTTP_LISTEN_PORT",
                String.valueOf(ports.httpPort()));
        ChildProcess start = installation.run(variables, START, "-d").awaitExit(0);
        assertThat(start.output())
                .contains(ports.nameService(), "127.0.0.1:" + ports.listenPort(), " SYNC_FLUSH")
                .contains(installation.home().resolve("data").toString())
                .doesNotContain("WARNING", "VM warning", "SLF4J");
        assertThat(start.lastLine()).contains(READY);

        installation
                .run("admin.sh", "send", "-n", ports.nameService(), "--topic", "orders", "hello 世界")
                .awaitExit(0);
        ChildProcess consume = installation.run("admin.sh", "consume", "-n", ports.nameService(), "--topic", "orders");
        assertThat(consume.awaitOutput("hello 世界").output()).doesNotContain("WARNING");
        consume.close();

        assertThat(installation.run(STOP).awaitExit(0).output()).contains("has stopped");
        assertThat(installation.home().resolve("data/commitlog")).isNotEmptyDirectory();
        assertThat(installation.home().resolve("data/abort")).doesNotExist();
        assertThat(installation.home().resolve("logs/broker.log")).isRegularFile();
        assertThat(installation.run(STOP).awaitExit(0).output()).contains("not running");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void theDoctorFindsALowLimitOfOpenFiles() throws Exception {
        BrokerConfFile node = BrokerConfFile.in(folder);
        Files.writeString(
                        installation.home().resolve("bin/limited.sh"),
                        "#!/bin/sh\nulimit -n 1024\nexec \"$(dirname \"$0\")/start-broker.sh\" \"$@\"\n")
                .toFile()
                .setExecutable(true);
        installation.run("limited.sh", "-c", node.conf()).awaitOutput(READY);

        assertThat(installation
                        .run("admin.sh", "doctor", "-n", node.nameService())
                        .awaitExit(1)
                        .output())
                .contains("os-limit-low", "may open 1024 files", "ulimit -n 65536");
    }

    @Test
    void theLogRollsAsTheEditedFileSaysAlsoUnderAPathWithAPercentSign() throws Exception {
        Path logback = installation.home().resolve("conf/logback.xml");
        Files.writeString(logback, Files.readString(logback).replace("32MB", "1"));
        Path log = Files.writeString(
                Files.createDirectory(installation.home().resolve("logs")).resolve("broker.log"),
                "from an earlier run");
        Files.copy(
                Path.of(BrokerConfFile.in(folder, "sendMessageThreadPoolNums=1").conf()),
                installation.home().resolve("conf/broker.conf"),
                StandardCopyOption.REPLACE_EXISTING);

        installation.run(START, "-d").awaitExit(0); // logs a note about the ignored key

        assertThat(Path.of(log + ".1")).hasContent("from an earlier run");
    }

    @Test
    void eachInstanceIsStoppedOnItsOwn() throws Exception {
        BrokerConfFile front = BrokerConfFile.in(folder.resolve("in front"));
        BrokerConfFile back = BrokerConfFile.in(folder.resolve("behind"));
        ChildProcess foreground =
                installation.run(START, "-c", "in front/broker.conf").awaitOutput(READY);
        assertThat(foreground.handle().info().command().orElseThrow()).endsWith("/java");
        assertThat(foreground.output()).contains("(pid " + foreground.handle().pid() + ",");
        ProcessHandle background = Installation.backgroundBroker(
                        installation.run(START, "-d", "-c", back.conf()).awaitExit(0))
                .orElseThrow();

        assertThat(installation.run(STOP).awaitExit(1).output()).contains("Several", front.conf(), back.conf());
        try (Installation other = Installation.linked(Files.createDirectory(folder.resolve("other")))) {
            assertThat(other.run(STOP, "-c", front.conf()).awaitExit(0).output())
                    .contains("not running");
        }
        assertThat(foreground.handle().isAlive()).isTrue();

        installation.run(STOP, "-c", front.conf()).awaitExit(0);
        assertThat(foreground.awaitExit(143).lastLine()).isEqualTo("KeelMQ has stopped");
        assertThat(installation.run(STOP, "-c", front.conf()).awaitExit(1).output())
                .contains("pid " + background.pid());

        installation.run(STOP, "-c", "./behind/../behind/broker.conf").awaitExit(0);
        BrokerConfFile.listen(back.listenPort()).close();
    }

    @Test
    void checkingPrintsTheSettingsAndTouchesNothing() throws Exception {
        BrokerConfFile node = BrokerConfFile.in(folder, "flushDiskType = async_flush", "sendMessageThreadPoolNums=1");

        ChildProcess check =
                installation.run(START, "--check", "-c", node.conf()).awaitExit(0);

        assertThat(check.output())
                .contains("flushDiskType=ASYNC_FLUSH", "no meaning here")
                .doesNotContain(READY);
        assertThat(node.store()).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"--check", "-d", ""})
    void aBadSettingIsTheLastLine(String mode) throws Exception {
        BrokerConfFile node = BrokerConfFile.in(folder, "flushDiskType=SYNC", "sendMessageThreadPoolNums=1");

        ChildProcess start = mode.isEmpty()
                ? installation.run(START, "-c", node.conf())
                : installation.run(START, "-c", node.conf(), mode);

        assertThat(start.awaitExit(2).lastLine())
                .contains(node.conf() + ":7: flushDiskType", "SYNC_FLUSH, ASYNC_FLUSH");
        assertThat(node.store()).doesNotExist();
    }

    @Test
    void moreHashSlotsThanTheHeapHoldsStopTheStart() throws Exception {
        BrokerConfFile node = BrokerConfFile.in(folder, "maxHashSlotNum=80000000");

        assertThat(installation.run(START, "-d", "-c", node.conf()).awaitExit(2).lastLine())
                .contains(node.conf() + ":7: maxHashSlotNum", "-Xmx");
        installation
                .run(Map.of("JAVA_OPTS", "-Xmx1g"), START, "--check", "-c", node.conf())
                .awaitExit(0);
    }

    @Test
    void aPortThatIsTakenIsTheLastLine() throws Exception {
        BrokerConfFile node = BrokerConfFile.in(folder);
        try (ServerSocket taken = BrokerConfFile.listen(node.listenPort())) {
            assertThat(installation
                            .run(START, "-d", "-c", node.conf())
                            .awaitExit(1)
                            .lastLine())
                    .startsWith("error: KeelMQ could not start")
                    .contains(String.valueOf(taken.getLocalPort()));
        }
    }

    @Test
    void javaOptsWinOverTheScriptsFlags() throws Exception {
        assertThat(flagsWith("")).contains("-XX:MaxHeapSize=268435456", "-XX:+UseSerialGC");
        assertThat(flagsWith("-Xmx100m")).contains("-XX:MaxHeapSize=104857600");
        assertThat(flagsWith("-Xms600m '-Da=b c' -XX:+UseG1GC"))
                .contains("-XX:InitialHeapSize=629145600", "-XX:+UseG1GC");
    }

    private String flagsWith(String javaOpts) throws Exception {
        Map<String, String> variables = Map.of("JAVA_OPTS", javaOpts + " -XX:+PrintCommandLineFlags");
        return installation.run(variables, START, "--check").awaitExit(0).output();
    }

    @Test
    void archivedClassesAreUsedUntilTheJarsChange() throws Exception {
        installation = Installation.release(Files.createDirectory(folder.resolve("release")));
        // The JVM archives no class from a path with spaces.
        installation = new Installation(Files.move(installation.home(), folder.resolve("plain")), folder);
        Path realStore = folder.resolve("real");
        installation
                .run(Map.of("KEELMQ_STORE_PATH_ROOT_DIR", realStore.toString()), "archive-classes.sh")
                .awaitExit(0);
        assertThat(realStore).doesNotExist();
        String archived = "SettingsTable source: shared objects file";
        Map<String, String> verbose = Map.of("JAVA_OPTS", "-verbose:class");
        assertThat(installation.run(verbose, START, "--check").awaitExit(0).output())
                .contains(archived);
        Map<String, String> replica =
                Map.of("JAVA_OPTS", "-XX:+PrintSharedArchiveAndExit", "KEELMQ_RAFT_NODE_ID", "n1");
        assertThat(installation.run(replica, START, "--check").awaitExit(0).output())
                .contains("GrpcLogAppender");

        try (Stream<Path> files = Files.list(installation.home().resolve("lib"))) {
            Path jar = files.filter(file -> file.toString().contains("keelmq-broker-app"))
                    .findAny()
                    .orElseThrow();
            Files.setLastModifiedTime(jar, FileTime.fromMillis(0));
        }

        assertThat(installation.run(verbose, START, "--check").awaitExit(0).output())
                .doesNotContain(archived, "[warning", "[error", "VM warning");
    }

    @Test
    void aWrongOptionOrJavaIsNamed() throws Exception {
        assertThat(installation.run(START, "--daemon").awaitExit(2).lastLine()).contains("--daemon");
        assertThat(installation
                        .run(Map.of("JAVA_HOME", folder.toString()), START)
                        .awaitExit(1)
                        .lastLine())
                .contains("JAVA_HOME is " + folder);
    }

    @Test
    void aLinkToAScriptFindsTheInstallation() throws Exception {
        Path link = Files.createSymbolicLink(
                folder.resolve("keelmq"), installation.home().resolve("bin").resolve(START));

        assertThat(installation.run(link.toString(), "--check").awaitExit(0).output())
                .contains("storePathRootDir=" + installation.home().resolve("data"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"admin.sh", "benchmark.sh"})
    void eachToolStarts(String script) throws Exception {
        assertThat(installation.run(script, "--help").awaitExit(0).output()).contains("Usage");
    }
}
