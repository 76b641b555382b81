package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.Admin;
import io.keelmq.client.BrokerInfo;
import io.keelmq.message.internal.Names;
import io.keelmq.tools.internal.ProgressLine;
import io.keelmq.tools.internal.Times;
import io.keelmq.tools.internal.Units;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Implements {@code admin.sh dlq}, which lists, resends and purges a consumer group's dead letters. */
@Command(
        name = "dlq",
        description = "List, resend and purge a group's dead letters.",
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {
            "  admin.sh dlq list billing",
            "  admin.sh dlq resend billing --yes",
            "  admin.sh export --topic %%DLQ%%billing --file dead.jsonl"
        })
final class DeadLetterCommand extends AdminSubcommand {
    @Command(description = "Show a group's dead letters, oldest first.")
    void list(@Parameters(paramLabel = "GROUP", description = GroupCommand.NAME) String group, @Mixin JsonOption json)
            throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            operations.list(
                    "dead-letters",
                    OperationsCaller.parameters("group", group),
                    "letters",
                    new RowPrinter(
                            admin.terminal(),
                            json.on,
                            "Group " + group + " has no dead letters.",
                            letter -> List.of(
                                    letter.get("id"),
                                    OperationsCaller.text(letter, "origin"),
                                    Times.show(letter.getLongValue("storeTime")),
                                    OperationsCaller.text(letter, "reason"),
                                    letter.getBooleanValue("resent") ? "yes" : "no",
                                    RowPrinter.preview(letter)),
                            "ID",
                            "TOPIC",
                            "DIED",
                            "REASON",
                            "RESENT",
                            "BODY"));
        }
    }

    @Command(
            description =
                    "Redeliver dead letters to the group, with fresh retries. Skips those that were resent before.")
    void resend(
            @Parameters(paramLabel = "GROUP", description = GroupCommand.NAME) String group,
            @Option(names = "--id", paramLabel = "ID", description = "Resend only this message. Default: all.")
                    @Nullable
                    String id,
            @Option(
                            names = "--to-topic",
                            description =
                                    "Send them to their topics, where every group gets them. A pull consumer reads no retries, and needs this.")
                    boolean toTopic,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption json)
            throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin);
                ProgressLine progress = new ProgressLine(admin.terminal())) {
            Map<BrokerInfo, JSONObject> bounds = boundsOf(operations, group);
            if (id == null) {
                confirmation.ask(
                        admin.terminal(),
                        "resend up to " + Units.count(totalOf(bounds), "dead letter")
                                + (toTopic ? " to every group of their topics" : " to group " + group));
            }
            long[] counts = new long[2];
            for (Map.Entry<BrokerInfo, JSONObject> broker : bounds.entrySet()) {
                Map<String, String> parameters = OperationsCaller.parameters(
                        "group",
                        group,
                        "id",
                        id,
                        "toTopic",
                        toTopic,
                        "before",
                        broker.getValue().get("end"));
                operations.forEachPage(broker.getKey(), "dead-letters/resend", parameters, page -> {
                    counts[0] += page.getLongValue("resent");
                    counts[1] += page.getLongValue("skipped");
                    progress.update(() -> "resent " + Units.count(counts[0], "dead letter"));
                });
            }
            progress.clear();
            if (json.on) {
                operations.printJson(JSONObject.of("group", group, "resent", counts[0], "skipped", counts[1]));
            } else {
                operations.print("Resent " + Units.count(counts[0], "dead letter")
                        + (counts[1] > 0 ? "; " + Units.count(counts[1]) + " had been resent before." : "."));
            }
        }
    }

    @Command(description = "Delete all of a group's dead letters.")
    void purge(
            @Parameters(paramLabel = "GROUP", description = GroupCommand.NAME) String group,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption json)
            throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin);
                Admin client = admin.admin()) {
            long total = totalOf(boundsOf(operations, group));
            if (total > 0) {
                confirmation.ask(
                        admin.terminal(), "drop the " + Units.count(total, "dead letter") + " of group " + group);
                client.purgeTopic(Names.DEAD_LETTER_PREFIX + group);
            }
            json.done(
                    admin.terminal(),
                    "Dropped " + Units.count(total, "dead letter") + ".",
                    "purged",
                    "group",
                    group,
                    "letters",
                    total);
        }
    }

    private static Map<BrokerInfo, JSONObject> boundsOf(OperationsCaller operations, String group) throws IOException {
        Map<BrokerInfo, JSONObject> bounds = new LinkedHashMap<>();
        operations.forEachBroker(broker -> bounds.put(
                broker,
                operations.call(broker, "dead-letters", OperationsCaller.parameters("group", group, "limit", 1))));
        return bounds;
    }

    private static long totalOf(Map<BrokerInfo, JSONObject> bounds) {
        return bounds.values().stream()
                .mapToLong(page -> page.getLongValue("total"))
                .sum();
    }
}
