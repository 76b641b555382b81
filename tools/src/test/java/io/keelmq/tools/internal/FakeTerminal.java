package io.keelmq.tools.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Map;

/** Provides a {@link Terminal} with fixed input, and captures its output. */
public final class FakeTerminal {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final Terminal terminal;

    public FakeTerminal(byte[] input, boolean tty, Map<String, String> environment) {
        terminal = new Terminal(
                new ByteArrayInputStream(input),
                new PrintStream(out, true, UTF_8),
                new PrintStream(err, true, UTF_8),
                tty,
                tty,
                environment);
    }

    /** Returns a terminal with no input and piped output. */
    public static FakeTerminal piped() {
        return new FakeTerminal(new byte[0], false, Map.of());
    }

    /** Returns an interactive terminal on which a person types this input. */
    public static FakeTerminal typing(String input) {
        return new FakeTerminal(input.getBytes(UTF_8), true, Map.of());
    }

    public Terminal terminal() {
        return terminal;
    }

    public String out() {
        return out.toString(UTF_8);
    }

    public String err() {
        return err.toString(UTF_8);
    }
}
