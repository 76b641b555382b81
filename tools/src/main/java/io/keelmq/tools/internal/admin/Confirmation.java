package io.keelmq.tools.internal.admin;

import io.keelmq.tools.internal.Terminal;
import java.io.IOException;
import picocli.CommandLine.Option;

/** Defines {@code --yes} for destructive commands, and asks for confirmation without it. */
final class Confirmation {
    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask first.")
    boolean yes;

    /** Throws unless the action, such as "delete topic T", is confirmed. */
    void ask(Terminal terminal, String action) throws IOException {
        if (!yes) {
            terminal.confirm(action);
        }
    }
}
