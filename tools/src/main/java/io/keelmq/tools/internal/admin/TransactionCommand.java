package io.keelmq.tools.internal.admin;

import io.keelmq.client.internal.Client;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.protocol.internal.body.OpenTransactions;
import io.keelmq.tools.internal.SafeText;
import io.keelmq.tools.internal.Table;
import io.keelmq.tools.internal.ToolException;
import java.io.IOException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** Each subcommand acts on every broker that the name service knows. */
@Command(
        name = "transaction",
        description = "List and decide half messages that are undecided.",
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {"  admin.sh transaction list", "  admin.sh transaction commit 7F000001AAF47CD3A9757E415FF20000"})
final class TransactionCommand {
    private static final String ID = "The message id, as list shows it.";

    @ParentCommand
    @SuppressWarnings("NullAway.Init")
    AdminMain admin;

    @Command(description = "Show the undecided transactions.")
    void list(@Option(names = "--json", description = "Print one JSON object for each.") boolean json)
            throws IOException {
        Table table = new Table("ID", "TOPIC", "PRODUCER GROUP", "BROKER", "SENT", "CHECKS", "STATE");
        Set<List<String>> seen = new HashSet<>(); // one that is checked meanwhile comes again
        try (Client client = admin.connect()) {
            for (BrokerEndpoint broker : client.nameService().brokers()) {
                for (long from = 0; from >= 0; ) {
                    OpenTransactions page = client.transactions().page(broker, from);
                    page.transactions().stream()
                            .filter(open -> seen.add(List.of(broker.name(), open.id())))
                            .forEach(open -> show(broker, open, json ? null : table));
                    from = page.next();
                }
            }
        }
        if (!json && seen.isEmpty()) {
            admin.terminal().note("No transaction is undecided.");
        } else if (!json) {
            table.print(admin.terminal().out());
        }
    }

    /** Without a table, as JSON. */
    private void show(BrokerEndpoint broker, OpenTransactions.Transaction open, @Nullable Table table) {
        if (table == null) {
            admin.terminal()
                    .out()
                    .println(SafeText.json(
                            open.toJson().fluentPut("broker", broker.name()).toString()));
        } else {
            table.add(
                    open.id(),
                    open.topic(),
                    open.group(),
                    broker.name(),
                    Instant.ofEpochMilli(open.bornTimeMillis()),
                    open.checks(),
                    open.givenUp() ? "waits for you" : "being checked");
        }
    }

    @Command(description = "Deliver the message.")
    void commit(@Parameters(paramLabel = "ID", description = ID) String id, @Mixin JsonOption json) throws IOException {
        decide(id, true, json);
    }

    @Command(description = "Drop the message for good.")
    void rollback(
            @Parameters(paramLabel = "ID", description = ID) String id,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption json)
            throws IOException {
        confirmation.ask(admin.terminal(), "drop the message " + id + " for good");
        decide(id, false, json);
    }

    private void decide(String id, boolean commit, JsonOption json) throws IOException {
        try (Client client = admin.connect()) {
            for (BrokerEndpoint broker : client.nameService().brokers()) {
                if (client.transactions().decide(broker, id, commit)) {
                    json.done(
                            admin.terminal(),
                            (commit ? "Committed " : "Rolled back ") + id + " on " + broker.name() + ".",
                            commit ? "committed" : "rolled back",
                            "id",
                            id,
                            "broker",
                            broker.name());
                    return;
                }
            }
        }
        throw new ToolException("no transaction with the id " + id + " is open; it may have been decided");
    }
}
