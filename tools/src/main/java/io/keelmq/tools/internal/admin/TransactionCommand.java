package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.Admin;
import io.keelmq.client.BrokerInfo;
import io.keelmq.client.TransactionInfo;
import io.keelmq.tools.internal.SafeText;
import io.keelmq.tools.internal.Table;
import io.keelmq.tools.internal.ToolException;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Implements {@code admin.sh transaction}, which lists, commits and rolls back open transactions on every broker. */
@Command(
        name = "transaction",
        description = "List and decide half messages that are undecided.",
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {"  admin.sh transaction list", "  admin.sh transaction commit 7F000001AAF47CD3A9757E415FF20000"})
final class TransactionCommand extends AdminSubcommand {
    private static final String ID = "The message id, as list shows it.";

    @Command(description = "Show the undecided transactions.")
    void list(@Option(names = "--json", description = "Print one JSON object for each.") boolean json) {
        List<TransactionInfo> transactions;
        try (Admin client = admin.admin()) {
            transactions = client.openTransactions();
        }
        if (json) {
            transactions.forEach(open ->
                    admin.terminal().out().println(SafeText.json(toJson(open).toString())));
        } else if (transactions.isEmpty()) {
            admin.terminal().note("No transaction is undecided.");
        } else {
            Table table = new Table("ID", "TOPIC", "PRODUCER GROUP", "BROKER", "SENT", "CHECKS", "STATE");
            transactions.forEach(open -> table.add(
                    open.id(),
                    open.topic(),
                    open.producerGroup(),
                    open.broker(),
                    open.bornTime(),
                    open.checks(),
                    open.givenUp() ? "waits for you" : "being checked"));
            table.print(admin.terminal().out());
        }
    }

    @Command(description = "Deliver the message.")
    void commit(@Parameters(paramLabel = "ID", description = ID) String id, @Mixin JsonOption json) {
        decide(id, true, json);
    }

    @Command(description = "Discard the message permanently.")
    void rollback(
            @Parameters(paramLabel = "ID", description = ID) String id,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption json)
            throws IOException {
        confirmation.ask(admin.terminal(), "drop the message " + id + " permanently");
        decide(id, false, json);
    }

    private void decide(String id, boolean commit, JsonOption json) {
        try (Admin client = admin.admin()) {
            BrokerInfo broker = (commit ? client.commitTransaction(id) : client.rollbackTransaction(id))
                    .orElseThrow(() -> new ToolException(
                            "no transaction with the id " + id + " is open; it may have been decided"));
            json.done(
                    admin.terminal(),
                    (commit ? "Committed " : "Rolled back ") + id + " on " + broker.name() + ".",
                    commit ? "committed" : "rolled back",
                    "id",
                    id,
                    "broker",
                    broker.name());
        }
    }

    private static JSONObject toJson(TransactionInfo open) {
        return JSONObject.of("id", open.id(), "topic", open.topic(), "producerGroup", open.producerGroup())
                .fluentPut("bornTime", open.bornTime().toEpochMilli())
                .fluentPut("checks", open.checks())
                .fluentPut("givenUp", open.givenUp())
                .fluentPut("broker", open.broker());
    }
}
