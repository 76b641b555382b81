package io.keelmq.tools.internal.admin;

import io.keelmq.client.Admin;
import io.keelmq.client.internal.Client;
import io.keelmq.client.internal.admin.AdminClient;
import io.keelmq.tools.internal.CommonOptions;
import io.keelmq.tools.internal.Terminal;
import io.keelmq.tools.internal.Tool;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The root of the admin commands. */
@Command(
        name = "admin.sh",
        description = "Sends, reads and administers, on KeelMQ or any broker with RocketMQ's protocol.",
        subcommands = {SendCommand.class, ConsumeCommand.class, TopicCommand.class, TransactionCommand.class},
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {
            "  admin.sh send --topic orders 'hello'",
            "  admin.sh consume --topic orders",
            "  admin.sh -n mq1:9876 topic list",
            "  admin.sh topic create --help"
        })
public final class AdminMain {
    private final Terminal terminal;

    @Mixin
    final CommonOptions options = new CommonOptions();

    AdminMain(Terminal terminal) {
        this.terminal = terminal;
    }

    public static void main(String[] args) {
        Tool.runAndExit(AdminMain::new, args);
    }

    Terminal terminal() {
        return terminal;
    }

    Admin admin() {
        return new AdminClient(connect());
    }

    Client connect() {
        return options.connect(terminal);
    }
}
