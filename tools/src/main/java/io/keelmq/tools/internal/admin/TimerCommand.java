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
import picocli.CommandLine.ParentCommand;

@Command(
        name = "timer",
        description = "List and cancel delayed messages.",
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {"  admin.sh timer list --topic orders", "  admin.sh timer cancel 7F000001AAF47CD3A9757E415FF20000"})
final class TimerCommand {
    @ParentCommand
    @SuppressWarnings("NullAway.Init")
    AdminMain admin;

    @Command(description = "Show the messages that wait for their time, retries included, in the order of storing.")
    void list(
            @Option(
                            names = {"-t", "--topic"},
                            paramLabel = "TOPIC",
                            description = "Only those for this topic.")
                    @Nullable
                    String topic,
            @Mixin JsonOption json)
            throws IOException {
        try (Operator operator = new Operator(admin)) {
            operator.list(
                    "timers",
                    Operator.with("topic", topic),
                    "timers",
                    new Listing(
                            admin.terminal(),
                            json.on,
                            "No message waits for its time.",
                            timer -> List.of(
                                    timer.get("id"),
                                    timer.get("topic"),
                                    Times.show(timer.getLongValue("dueTime")),
                                    Listing.preview(timer)),
                            "ID",
                            "TOPIC",
                            "DUE",
                            "BODY"));
        }
    }

    @Command(description = "Drop a message that waits, for good.")
    void cancel(
            @Parameters(paramLabel = "ID", description = "Its id, as 'timer list' shows it.") String id,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption json)
            throws IOException {
        try (Operator operator = new Operator(admin)) {
            confirmation.ask(admin.terminal(), "drop the delayed message " + id + ", and any retry of it that waits");
            for (JSONObject answer : operator.callAll("timers/cancel", Operator.with("id", id))) {
                json.done(
                        admin.terminal(),
                        "Cancelled " + Units.count(answer.getLongValue("cancelled"), "timer") + " on "
                                + answer.get("broker") + ".",
                        "cancelled",
                        "id",
                        id,
                        "broker",
                        answer.get("broker"));
            }
        }
    }
}
