package io.keelmq.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs RocketMQ's {@code mqadmin} in its own process and home folder. */
final class Mqadmin {
    private Mqadmin() {}

    static ChildProcess start(
            Path scratch, BrokerConfFile node, String user, String secret, boolean tls, String arguments)
            throws IOException {
        Path home = Files.createTempDirectory(scratch, "mqadmin");
        Files.writeString(
                Files.createDirectory(home.resolve("conf")).resolve("tools.yml"),
                "accessKey: %s\nsecretKey: %s\n".formatted(user, secret));
        ProcessBuilder command = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Duser.home=" + home,
                "-Drocketmq.home.dir=" + home,
                "-Drocketmq.namesrv.addr=" + node.nameService(),
                "-Dtls.enable=" + tls,
                "-cp",
                System.getProperty("java.class.path"),
                "org.apache.rocketmq.tools.command.MQAdminStartup");
        command.command().addAll(List.of(arguments.split(" ")));
        return new ChildProcess(command, home.resolve("output"));
    }
}
