package io.keelmq.replicaset;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.tools.internal.Terminal;
import io.keelmq.tools.internal.Tool;
import io.keelmq.tools.internal.admin.AdminMain;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;

/** Runs one {@code admin.sh} command in this JVM, and holds its exit code and output. */
record AdminResult(int exitCode, String out, String err) {
    static AdminResult run(String... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Terminal terminal = new Terminal(
                InputStream.nullInputStream(),
                new PrintStream(out, true, UTF_8),
                new PrintStream(err, true, UTF_8),
                false,
                false,
                Map.of());
        int exitCode = Tool.run(new AdminMain(terminal), terminal, arguments);
        return new AdminResult(exitCode, out.toString(UTF_8), err.toString(UTF_8));
    }

    /** Asserts that the command succeeded, and returns its standard output. */
    List<String> lines() {
        assertThat(exitCode).as(err).isZero();
        return out.lines().toList();
    }

    /** Asserts that the command failed with this exit code and one line of standard error, and returns that line. */
    String failure(int expectedCode) {
        assertThat(exitCode).as(out + err).isEqualTo(expectedCode);
        assertThat(err).hasLineCount(1);
        return err.strip();
    }
}
