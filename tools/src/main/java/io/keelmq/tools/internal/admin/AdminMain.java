package io.keelmq.tools.internal.admin;

import io.keelmq.client.Admin;
import io.keelmq.tools.internal.CommonOptions;
import io.keelmq.tools.internal.Terminal;
import io.keelmq.tools.internal.Tool;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Starts {@code bin/admin.sh}, and gives its subcommands the terminal and an admin client. */
@Command(
        name = "admin.sh",
        description = "Sends, reads and administers, on KeelMQ or any broker with RocketMQ's protocol.",
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {
            "  admin.sh send --topic orders 'hello'",
            "  admin.sh consume --topic orders",
            "  admin.sh -n mq1:9876 topic list",
            "  admin.sh message trace 1042",
            "  admin.sh doctor",
            "  admin.sh topic create --help"
        })
public final class AdminMain implements Tool.WithCommands {
    private final Terminal terminal;

    @Mixin
    final CommonOptions options = new CommonOptions();

    public AdminMain(Terminal terminal) {
        this.terminal = terminal;
    }

    public static void main(String[] args) {
        Tool.runAndExit(AdminMain::new, args);
    }

    @Override
    public List<Class<?>> commands() {
        return List.of(
                SendCommand.class,
                ConsumeCommand.class,
                TopicCommand.class,
                GroupCommand.class,
                MessageCommand.class,
                DeadLetterCommand.class,
                TimerCommand.class,
                TransactionCommand.class,
                ExportCommand.class,
                ImportCommand.class,
                StatusCommand.class,
                ClusterCommand.class,
                ConfigCommand.class,
                UserCommand.class,
                DoctorCommand.class,
                CapacityCommand.class,
                CompletionCommand.class);
    }

    Terminal terminal() {
        return terminal;
    }

    Admin admin() {
        return options.connect(terminal);
    }
}
