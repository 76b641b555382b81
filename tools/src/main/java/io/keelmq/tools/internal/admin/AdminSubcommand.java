package io.keelmq.tools.internal.admin;

import picocli.CommandLine.ParentCommand;

/** Gives each subcommand of {@code admin.sh} its parent command, which provides the terminal and the admin client. */
abstract class AdminSubcommand {
    @ParentCommand
    @SuppressWarnings("NullAway.Init") // picocli sets it
    AdminMain admin;
}
