package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.Admin;
import io.keelmq.client.TopicInfo;
import io.keelmq.client.TopicSpec;
import io.keelmq.message.internal.Names;
import io.keelmq.tools.internal.SafeText;
import io.keelmq.tools.internal.Table;
import io.keelmq.tools.internal.ToolException;
import io.keelmq.tools.internal.Units;
import io.keelmq.tools.internal.UsageException;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Implements {@code admin.sh topic}, which lists, describes, creates, updates, purges and deletes topics on every
 * broker.
 */
@Command(
        name = "topic",
        description = "List, describe, create, update, purge and delete topics.",
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {
            "  admin.sh topic list",
            "  admin.sh topic create payments --queues 8 --flush SYNC_FLUSH",
            "  admin.sh topic update clicks --retention-hours 6",
            "  admin.sh topic purge clicks --yes"
        })
final class TopicCommand extends AdminSubcommand {
    private static final String NAME = "The topic's name.";

    @Command(description = "Show the topics and their settings.")
    void list(
            @Option(names = "--all", description = "Include system, retry and dead-letter topics.") boolean all,
            @Option(names = "--json", description = "Print one JSON object for each topic and broker.") boolean json) {
        List<TopicInfo> topics;
        try (Admin client = admin.admin()) {
            topics = client.topics().stream()
                    .filter(topic -> all || !topic.isSystem())
                    .toList();
        }
        PrintStream out = admin.terminal().out();
        if (json) {
            topics.forEach(topic -> out.println(TopicFormat.json(topic)));
        } else if (topics.isEmpty()) {
            admin.terminal().note("There are no topics yet; 'topic create' or the first send makes one.");
        } else {
            Table table = TopicFormat.table();
            topics.forEach(topic -> TopicFormat.addRow(table, topic));
            table.print(out);
        }
    }

    @Command(description = "Show a topic's settings, its queues and the groups that read it.")
    void describe(@Parameters(paramLabel = "TOPIC", description = NAME) String topic, @Mixin JsonOption json)
            throws IOException {
        try (Admin client = admin.admin();
                OperationsCaller operations = new OperationsCaller(admin)) {
            Map<String, TopicInfo> holders =
                    existing(client, topic).stream().collect(Collectors.toMap(TopicInfo::broker, info -> info));
            operations.forEachBroker(broker -> {
                JSONObject response =
                        operations.callAllPages(broker, "topic", OperationsCaller.parameters("name", topic), "queues");
                TopicInfo info = holders.get(broker.name());
                if (json.on) {
                    operations.printJson(response);
                } else if (info != null) {
                    TopicFormat.description(info, response, admin.terminal().out());
                }
            });
        }
    }

    @Command(description = "Create a topic. One that already has these settings is left alone.")
    void create(
            @Parameters(paramLabel = "TOPIC", description = NAME) String topic,
            @Mixin TopicOptions options,
            @Mixin JsonOption json) {
        TopicSpec spec = options.specOf(topic);
        try (Admin client = admin.admin()) {
            List<TopicInfo> before = client.topic(topic);
            for (TopicInfo current : before) {
                if (!spec.matches(current)) {
                    throw new ToolException(
                            "topic " + topic + " exists on " + current.broker() + " with other settings ("
                                    + TopicFormat.summary(current) + "); 'topic update' changes them");
                }
            }
            client.createTopic(spec);
            client.topic(topic).forEach(now -> report(before.contains(now) ? "Already have" : "Created", now, json));
        }
    }

    @Command(
            description =
                    "Change the settings that are named, and keep the others. Asks first if messages would become unreadable.")
    void update(
            @Parameters(paramLabel = "TOPIC", description = NAME) String topic,
            @Mixin TopicOptions options,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption json)
            throws IOException {
        TopicSpec spec = options.specOf(topic);
        if (spec.queues().isEmpty() && spec.attributes().isEmpty()) {
            throw new UsageException("name something to change: --queues, --flush or --retention-hours");
        }
        try (Admin client = admin.admin()) {
            List<String> losses = existing(client, topic).stream()
                    .flatMap(current -> losses(current, spec).stream())
                    .distinct()
                    .toList();
            if (!losses.isEmpty()) {
                confirmation.ask(admin.terminal(), String.join(" and ", losses));
            }
            client.updateTopic(spec);
            client.topic(topic).forEach(now -> report("Updated", now, json));
        }
    }

    @Command(description = "Drop a topic's messages, and keep the topic. KeelMQ only.")
    void purge(
            @Parameters(paramLabel = "TOPIC", description = NAME) String topic,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption json)
            throws IOException {
        try (Admin client = admin.admin()) {
            List<TopicInfo> holders = existing(client, topic);
            confirmation.ask(admin.terminal(), "drop every message in topic " + topic);
            client.purgeTopic(topic);
            holders.forEach(holder -> json.done(
                    admin.terminal(),
                    "Purged topic " + topic + " on " + holder.broker() + ".",
                    "purged",
                    "topic",
                    topic,
                    "broker",
                    holder.broker()));
        }
    }

    @Command(description = "Delete a topic, its messages and its groups' offsets.")
    void delete(
            @Parameters(paramLabel = "TOPIC", description = NAME) String topic,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption json)
            throws IOException {
        try (Admin client = admin.admin()) {
            existing(client, topic);
            confirmation.ask(admin.terminal(), "delete topic " + topic + " with its messages and its groups' offsets");
            client.deleteTopic(topic);
            json.done(admin.terminal(), "Deleted topic " + topic + ".", "deleted", "topic", topic);
        }
    }

    private static List<String> losses(TopicInfo current, TopicSpec wanted) {
        List<String> losses = new ArrayList<>();
        int queues = wanted.queues().orElse(Integer.MAX_VALUE);
        if (queues < current.readQueues()) {
            losses.add("hide the messages of topic " + current.name() + " in queues from " + queues + " up");
        }
        long hours = TopicFormat.retentionHours(wanted.attributes()).orElse(Long.MAX_VALUE);
        if (hours < TopicFormat.retentionHours(current.attributes()).orElse(Long.MAX_VALUE)) {
            losses.add("expire the messages of topic " + current.name() + " that are older than "
                    + Units.count(hours, "hour"));
        }
        return losses;
    }

    static List<TopicInfo> existing(Admin client, String topic) {
        UsageException.check(Names.topicProblem(topic));
        List<TopicInfo> holders = client.topic(topic);
        if (holders.isEmpty()) {
            throw new ToolException("topic " + topic + " does not exist; 'topic list' shows those that do");
        }
        return holders;
    }

    private void report(String verb, TopicInfo topic, JsonOption json) {
        String sentence =
                verb + " topic " + topic.name() + " on " + topic.broker() + ": " + TopicFormat.summary(topic) + ".";
        admin.terminal().out().println(json.on ? TopicFormat.json(topic) : SafeText.line(sentence));
    }
}
