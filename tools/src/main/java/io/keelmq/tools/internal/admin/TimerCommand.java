package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.tools.internal.Times;
import io.keelmq.tools.internal.Units;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Implements {@code admin.sh timer}, which lists and cancels delayed messages. */
@Command(
        name = "timer",
        description = "List and cancel delayed messages.",
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {"  admin.sh timer list --topic orders", "  admin.sh timer cancel 7F000001AAF47CD3A9757E415FF20000"})
final class TimerCommand extends AdminSubcommand {
    @Command(description = "Show the delayed messages that are not due yet, including retries, in store order.")
    void list(
            @Option(
                            names = {"-t", "--topic"},
                            paramLabel = "TOPIC",
                            description = "Show only the messages for this topic.")
                    @Nullable
                    String topic,
            @Mixin JsonOption json)
            throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            operations.list(
                    "timers",
                    OperationsCaller.parameters("topic", topic),
                    "timers",
                    new RowPrinter(
                            admin.terminal(),
                            json.on,
                            "There are no delayed messages.",
                            timer -> List.of(
                                    timer.get("id"),
                                    timer.get("topic"),
                                    Times.show(timer.getLongValue("dueTime")),
                                    RowPrinter.preview(timer)),
                            "ID",
                            "TOPIC",
                            "DUE",
                            "BODY"));
        }
    }

    @Command(description = "Discard a delayed message permanently.")
    void cancel(
            @Parameters(paramLabel = "ID", description = "Its id, as 'timer list' shows it.") String id,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption json)
            throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            confirmation.ask(admin.terminal(), "drop the delayed message " + id + ", and any pending retry of it");
            for (JSONObject response : operations.callAll("timers/cancel", OperationsCaller.parameters("id", id))) {
                json.done(
                        admin.terminal(),
                        "Cancelled " + Units.count(response.getLongValue("cancelled"), "timer") + " on "
                                + response.get("broker") + ".",
                        "cancelled",
                        "id",
                        id,
                        "broker",
                        response.get("broker"));
            }
        }
    }
}
