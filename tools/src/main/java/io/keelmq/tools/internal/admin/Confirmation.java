package io.keelmq.tools.internal.admin;

import io.keelmq.tools.internal.Terminal;
import java.io.IOException;
import picocli.CommandLine.Option;

/** The option of every command that destroys something. */
final class Confirmation {
    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask first.")
    boolean yes;

    /** Returns only if the action, such as "delete topic T", may go ahead. */
    void ask(Terminal terminal, String action) throws IOException {
        if (!yes) {
            terminal.confirm(action);
        }
    }
}
