package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.Admin;
import io.keelmq.client.KeelException;
import io.keelmq.message.internal.Names;
import io.keelmq.tools.internal.Table;
import io.keelmq.tools.internal.Times;
import io.keelmq.tools.internal.ToolException;
import io.keelmq.tools.internal.Units;
import io.keelmq.tools.internal.UsageException;
import java.io.IOException;
import java.time.Clock;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Implements {@code admin.sh group}, which lists, describes, resets and deletes consumer groups. */
@Command(
        name = "group",
        description = "List, describe, reset and delete consumer groups.",
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {
            "  admin.sh group describe billing",
            "  admin.sh group reset billing --topic orders --to '2026-12-25 14:00' --dry-run",
            "  admin.sh group reset billing --topic orders --queue 2 --offset 1043 --yes"
        })
final class GroupCommand extends AdminSubcommand {
    static final String NAME = "The group's name.";

    /** Defines the options that give the target of an offset reset. */
    static final class Target {
        @Option(
                names = {"-t", "--topic"},
                required = true,
                paramLabel = "TOPIC",
                description = "The topic whose offsets are reset.")
        String topic = "";

        @Option(
                names = "--to",
                paramLabel = "earliest|latest|TIME",
                description = "A time is typed as '2026-12-25 14:00', ISO 8601, epoch milliseconds or 15m.")
        @Nullable
        String to;

        @Option(names = "--queue", paramLabel = "ID", description = "Only this queue. Default: all.")
        @Nullable
        Integer queue;

        @Option(names = "--offset", paramLabel = "N", description = "Instead of --to; needs --queue.")
        @Nullable
        Long offset;

        Map<String, String> parametersFor(String group) {
            if ((to == null) == (offset == null) || (offset != null && queue == null)) {
                throw new UsageException("give either --to, or --queue and --offset");
            }
            String place = to == null ? null : to.strip().toLowerCase(Locale.ROOT);
            if (place != null && !place.equals("earliest") && !place.equals("latest")) {
                place = Long.toString(Times.parse("--to", place, Clock.system(ZoneId.systemDefault()))
                        .toEpochMilli());
            }
            return OperationsCaller.parameters(
                    "group", group, "topic", topic, "to", place, "queue", queue, "offset", offset);
        }
    }

    private static String lagTime(JSONObject json) {
        return json.containsKey("lagMillis") ? Times.span(json.getLongValue("lagMillis")) : "?";
    }

    @Command(description = "Show the groups, with their members and lag.")
    void list(
            @Option(names = "--all", description = "Include the brokers' own groups.") boolean all,
            @Mixin JsonOption json)
            throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            operations.list(
                    "groups",
                    OperationsCaller.parameters("system", all),
                    "groups",
                    new RowPrinter(
                            admin.terminal(),
                            json.on,
                            "There are no groups yet; a consumer's first start makes one.",
                            group -> List.of(
                                    group.get("name"),
                                    group.get("broker"),
                                    group.get("memberCount"),
                                    group.get("lag"),
                                    lagTime(group),
                                    group.get("deadLetters"),
                                    group.getBooleanValue("conflict") ? "members subscribe differently" : ""),
                            "GROUP",
                            "BROKER",
                            "MEMBERS",
                            "LAG",
                            "BEHIND",
                            "DEAD",
                            "NOTE"));
        }
    }

    @Command(description = "Show a group's lag in each queue, and its members with what they subscribe to.")
    void describe(@Parameters(paramLabel = "GROUP", description = NAME) String group, @Mixin JsonOption json)
            throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            operations.forEachBroker(broker -> {
                JSONObject response =
                        operations.callAllPages(broker, "group", OperationsCaller.parameters("name", group), "queues");
                if (json.on) {
                    operations.printJson(response);
                } else {
                    print(operations, response);
                }
            });
        }
    }

    private static void print(OperationsCaller operations, JSONObject group) {
        operations.print("Group " + group.get("name") + " on " + group.get("broker") + ": "
                + Units.count(group.getLongValue("lag"), "message") + " and " + lagTime(group) + " behind, "
                + Units.count(group.getLongValue("deadLetters"), "dead letter") + ".");
        operations.print("");
        Table queues = new Table("TOPIC", "QUEUE", "START", "COMMITTED", "END", "LAG", "BEHIND");
        OperationsCaller.objects(group, "queues")
                .forEach(queue -> queues.add(
                        queue.get("topic"),
                        queue.get("queue"),
                        queue.get("start"),
                        queue.getOrDefault("committed", "-"),
                        queue.get("end"),
                        queue.get("lag"),
                        lagTime(queue)));
        operations.print(queues);
        operations.print("");
        List<JSONObject> members = OperationsCaller.objects(group, "members");
        if (members.isEmpty()) {
            operations.print("No member is running.");
            return;
        }
        Table table = new Table("MEMBER", "ADDRESS", "MODE", "SUBSCRIPTIONS");
        members.forEach(member -> table.add(
                member.get("clientId"),
                member.get("address"),
                member.get("mode"),
                member.getJSONObject("subscriptions").entrySet().stream()
                        .map(one -> one.getKey() + " [" + one.getValue() + "]")
                        .collect(Collectors.joining(", "))));
        operations.print(table);
        if (group.getBooleanValue("conflict")) {
            operations.print("");
            operations.print(
                    "Conflict: these members subscribe differently. What only another one wants becomes a dead letter, or waits.");
        }
    }

    @Command(
            description =
                    "Reset a group's offsets in a topic, also while it runs. Shows what would change, and asks first.")
    void reset(
            @Parameters(paramLabel = "GROUP", description = NAME) String group,
            @Mixin Target target,
            @Option(names = "--dry-run", description = "Only show what would change.") boolean dryRun,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption json)
            throws IOException {
        Map<String, String> parameters = target.parametersFor(group);
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            long again = 0;
            long skipped = 0;
            Table table = new Table("BROKER", "QUEUE", "START", "END", "NOW", "AFTER");
            List<JSONObject> previews = new ArrayList<>();
            operations.forEachBroker(broker ->
                    previews.add(operations.callAllPages(broker, "group/reset-preview", parameters, "queues")));
            for (JSONObject preview : previews) {
                again += preview.getLongValue("again");
                skipped += preview.getLongValue("skipped");
                OperationsCaller.objects(preview, "queues")
                        .forEach(queue -> table.add(
                                preview.get("broker"),
                                queue.get("queue"),
                                queue.get("start"),
                                queue.get("end"),
                                queue.getOrDefault("committed", "-"),
                                queue.get("target")));
            }
            String effect = "have group " + group + " consume " + Units.count(again, "message") + " again and skip "
                    + Units.count(skipped);
            if (!json.on) {
                operations.print(table);
            }
            if (!dryRun) {
                confirmation.ask(admin.terminal(), effect);
                operations.callAll("group/reset", parameters);
            }
            if (json.on) {
                previews.forEach(preview -> operations.printJson(preview.fluentPut("applied", !dryRun)));
            } else {
                operations.print(
                        dryRun ? "This would " + effect + "." : "Reset group " + group + " in " + target.topic + ".");
            }
        }
    }

    @Command(description = "Delete a group, its offsets, its retries and its dead letters.")
    void delete(
            @Parameters(paramLabel = "GROUP", description = NAME) String group,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption json)
            throws IOException {
        UsageException.check(Names.groupProblem(group));
        try (Admin client = admin.admin()) {
            if (!client.groups().contains(group)) {
                throw new ToolException("group " + group + " does not exist; 'group list' shows those that do");
            }
            int members = countRunning(client, group);
            if (members > 0) {
                throw new ToolException("group " + group + " has " + Units.count(members, "running member")
                        + ", which would create it again; stop them first");
            }
            confirmation.ask(
                    admin.terminal(), "delete group " + group + " with its offsets, its retries and its dead letters");
            client.deleteGroup(group);
            json.done(admin.terminal(), "Deleted group " + group + ".", "deleted", "group", group);
        }
    }

    /** Prefers KeelMQ's JSON API, which also counts POP consumers that send no heartbeat. */
    private int countRunning(Admin client, String group) throws IOException {
        try (OperationsCaller operations = new OperationsCaller(admin)) {
            return operations.callAll("group", OperationsCaller.parameters("name", group, "limit", 1)).stream()
                    .mapToInt(response -> response.getIntValue("memberCount"))
                    .max()
                    .orElse(0);
        } catch (KeelException notKeelMq) {
            return client.members(group).size();
        }
    }
}
