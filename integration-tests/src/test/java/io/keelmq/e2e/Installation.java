package io.keelmq.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs the scripts of a KeelMQ installation as a user would. Closing it kills every process that they left running. */
final class Installation implements AutoCloseable {
    static final Path CHECKOUT = Path.of(System.getProperty("keelmq.checkout"));
    static final String READY = "KeelMQ is ready";

    private static final String AWKWARD_NAME = "my apps (100%)";

    private final Path home;
    private final Path scratch;
    private final List<ChildProcess> children = new ArrayList<>();

    /** @param scratch the folder in which scripts run, and for their output */
    Installation(Path home, Path scratch) throws IOException {
        this.home = home.toRealPath();
        this.scratch = scratch;
    }

    /** Unpacks the release archive into a folder whose name has spaces and other awkward characters. */
    static Installation release(Path scratch) throws IOException, InterruptedException {
        Path home = Files.createDirectories(scratch.resolve(AWKWARD_NAME));
        ProcessBuilder tar = new ProcessBuilder(
                "tar", "xzf", System.getProperty("keelmq.archive"), "--strip-components=1", "-C", home.toString());
        try (ChildProcess unpacking = new ChildProcess(tar, scratch.resolve("tar.out"))) {
            unpacking.awaitExit(0);
        }
        return new Installation(home, scratch);
    }

    /**
     * Copies the scripts and settings, and links to the build's jars and class archive. That saves unpacking the
     * release, and makes every broker start faster.
     */
    static Installation linked(Path scratch) throws IOException {
        Path home = Files.createDirectories(scratch.resolve(AWKWARD_NAME));
        Files.createDirectory(home.resolve("bin"));
        Files.createDirectory(home.resolve("conf"));
        try (Stream<Path> scripts = Files.list(CHECKOUT.resolve("bin"))) {
            for (Path script : scripts.toList()) {
                Files.copy(
                        script, home.resolve("bin").resolve(script.getFileName()), StandardCopyOption.COPY_ATTRIBUTES);
            }
        }
        for (String file : List.of("conf/broker.conf", "conf/logback.xml")) {
            Files.copy(CHECKOUT.resolve(file), home.resolve(file));
        }
        Files.createSymbolicLink(
                home.resolve("lib"), CHECKOUT.resolve("tools/target/lib").toRealPath());
        return new Installation(home, scratch);
    }

    Path home() {
        return home;
    }

    ChildProcess run(String script, String... arguments) throws IOException {
        return run(Map.of(), script, arguments);
    }

    /** Runs the script on the same Java as the tests. */
    ChildProcess run(Map<String, String> variables, String script, String... arguments) throws IOException {
        ProcessBuilder command =
                new ProcessBuilder(home.resolve("bin").resolve(script).toString());
        command.command().addAll(List.of(arguments));
        command.environment().keySet().removeIf(name -> name.startsWith("KEELMQ_"));
        // These processes are short-lived, so the optimising compiler would only take CPU time from other tests.
        command.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1");
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        command.environment().putAll(variables);
        ChildProcess child =
                new ChildProcess(command.directory(scratch.toFile()), Files.createTempFile(scratch, "script", ".out"));
        children.add(child);
        return child;
    }

    /** Starts a broker in the foreground, and waits until it is ready. */
    ChildProcess start(BrokerConfFile node) throws IOException {
        return run("start-broker.sh", "-c", node.conf()).awaitOutput(READY);
    }

    /** The broker whose pid {@code start-broker.sh -d} has printed. */
    static Optional<ProcessHandle> backgroundBroker(ChildProcess start) throws IOException {
        Matcher pid = Pattern.compile(READY + " \\(pid (\\d+)").matcher(start.output());
        return pid.find() ? ProcessHandle.of(Long.parseLong(pid.group(1))) : Optional.empty();
    }

    @Override
    public void close() throws IOException {
        for (ChildProcess child : children) {
            child.close();
            backgroundBroker(child)
                    .filter(broker -> broker.info().commandLine().orElse("").contains(home.toString()))
                    .ifPresent(ProcessHandle::destroyForcibly);
        }
    }
}
