package io.keelmq.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Wraps a process that a test has started, and collects its output in a file. */
final class ChildProcess implements AutoCloseable {
    static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final Process process;
    private final Path output;

    ChildProcess(ProcessBuilder command, Path output) throws IOException {
        this.output = output;
        process = command.redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        process.getOutputStream().close();
    }

    ProcessHandle handle() {
        return process.toHandle();
    }

    String output() throws IOException {
        return new String(Files.readAllBytes(output), UTF_8);
    }

    String lastLine() throws IOException {
        return output().lines().reduce("", (earlier, later) -> later);
    }

    ChildProcess awaitOutput(String text) throws IOException {
        await().atMost(TIMEOUT)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> !process.isAlive() || output().contains(text));
        assertThat(output()).contains(text);
        return this;
    }

    int awaitExit() throws IOException, InterruptedException {
        boolean ended = process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        assertThat(ended).as("has ended; it printed:%n%s", output()).isTrue();
        return process.exitValue();
    }

    ChildProcess awaitExit(int expected) throws IOException, InterruptedException {
        assertThat(awaitExit()).as("exit code; it printed:%n%s", output()).isEqualTo(expected);
        return this;
    }

    /** Kills the process and its descendants with SIGKILL. */
    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }
}
