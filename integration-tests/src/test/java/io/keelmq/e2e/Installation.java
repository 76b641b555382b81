package io.keelmq.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** KeelMQ's scripts as a user has them. Closing it ends whatever they have left running. */
final class Installation implements AutoCloseable {
    static final Path CHECKOUT = Path.of(System.getProperty("keelmq.checkout"));
    static final String READY = "KeelMQ is ready";

    private final Path home;
    private final Path scratch;
    private final List<ChildProcess> children = new ArrayList<>();

    /** @param scratch the folder in which scripts run, and for their output */
    Installation(Path home, Path scratch) throws IOException {
        this.home = home.toRealPath();
        this.scratch = scratch;
    }

    /** The release archive, unpacked below an awkward name. */
    static Installation release(Path scratch) throws IOException, InterruptedException {
        Path home = Files.createDirectories(scratch.resolve("my apps (100%)"));
        ProcessBuilder tar = new ProcessBuilder(
                "tar", "xzf", System.getProperty("keelmq.archive"), "--strip-components=1", "-C", home.toString());
        try (ChildProcess unpacking = new ChildProcess(tar, scratch.resolve("tar.out"))) {
            unpacking.awaitExit(0);
        }
        return new Installation(home, scratch);
    }

    Path home() {
        return home;
    }

    ChildProcess run(String script, String... arguments) throws IOException {
        return run(Map.of(), script, arguments);
    }

    /** On the Java that runs the tests. */
    ChildProcess run(Map<String, String> variables, String script, String... arguments) throws IOException {
        ProcessBuilder command =
                new ProcessBuilder(home.resolve("bin").resolve(script).toString());
        command.command().addAll(List.of(arguments));
        command.environment().keySet().removeIf(name -> name.startsWith("KEELMQ_") || name.equals("JAVA_OPTS"));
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

    /** The broker that a start in the background has named. */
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
