package io.keelmq.tools.internal.admin;

import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Implements {@code admin.sh completion}, which prints a shell completion script. */
@Command(
        name = "completion",
        description = "Print the completion script for bash and zsh.",
        footerHeading = "%nExample:%n",
        footer = "  source <(admin.sh completion)")
final class CompletionCommand extends AdminSubcommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init")
    CommandSpec spec;

    @Override
    public Integer call() {
        admin.terminal()
                .out()
                .println(AutoComplete.bash(spec.root().name(), spec.root().commandLine()));
        return 0;
    }
}
