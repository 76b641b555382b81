package io.keelmq.tools.internal.admin;

import io.keelmq.client.internal.Client;
import io.keelmq.client.internal.admin.TopicAdmin;
import io.keelmq.client.internal.admin.TopicSettings;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.send.Sender;
import io.keelmq.message.internal.Names;
import io.keelmq.tools.internal.SafeText;
import io.keelmq.tools.internal.Table;
import io.keelmq.tools.internal.ToolException;
import io.keelmq.tools.internal.Units;
import io.keelmq.tools.internal.UsageException;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** Each subcommand acts on every broker that the name service knows. */
@Command(
        name = "topic",
        description = "List, create, update, purge and delete topics.",
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {
            "  admin.sh topic list",
            "  admin.sh topic create payments --queues 8 --flush SYNC_FLUSH",
            "  admin.sh topic update clicks --retention-hours 6",
            "  admin.sh topic purge clicks --yes"
        })
final class TopicCommand {
    private static final String NAME = "The topic's name.";
    private static final String YES = "Do not ask first.";

    @ParentCommand
    @SuppressWarnings("NullAway.Init")
    AdminMain admin;

    @Command(description = "Show the topics and their settings.")
    void list(
            @Option(names = "--all", description = "Include system, retry and dead-letter topics.") boolean all,
            @Option(names = "--json", description = "Print one JSON object for each topic and broker.") boolean json)
            throws IOException {
        List<Map.Entry<BrokerEndpoint, TopicSettings>> rows = new ArrayList<>();
        try (Client client = admin.connect()) {
            for (BrokerEndpoint broker : client.nameService().brokers()) {
                client.topics().list(broker).stream()
                        .filter(topic -> all || !TopicAdmin.isSystemTopic(broker, topic.name()))
                        .forEach(topic -> rows.add(Map.entry(broker, topic)));
            }
        }
        rows.sort(Comparator.comparing(row -> row.getValue().name()));
        PrintStream out = admin.terminal().out();
        if (json) {
            rows.forEach(row -> out.println(TopicFormat.json(row.getKey(), row.getValue())));
        } else if (rows.isEmpty()) {
            admin.terminal().note("There are no topics yet; 'topic create' or the first send makes one.");
        } else {
            Table table = TopicFormat.table();
            rows.forEach(row -> TopicFormat.addRow(table, row.getKey(), row.getValue()));
            table.print(out);
        }
    }

    @Command(description = "Create a topic. One that already has these settings is left alone.")
    void create(@Parameters(paramLabel = "TOPIC", description = NAME) String topic, @Mixin TopicOptions options)
            throws IOException {
        UsageException.check(Names.topicProblem(topic));
        options.check();
        try (Client client = admin.connect()) {
            Map<BrokerEndpoint, TopicSettings> holders = find(client, topic);
            holders.forEach((broker, current) -> {
                if (!options.applyTo(current).equals(current)) {
                    throw new ToolException("topic " + topic + " exists on " + broker.name() + " with other settings ("
                            + TopicFormat.summary(current) + "); 'topic update' changes them");
                }
            });
            TopicSettings wanted = options.applyTo(TopicSettings.of(topic, Sender.NEW_TOPIC_QUEUES));
            for (BrokerEndpoint broker : client.nameService().brokers()) {
                TopicSettings current = holders.get(broker);
                if (current == null) {
                    client.topics().create(broker, wanted);
                }
                report(current == null ? "Created" : "Already have", broker, current == null ? wanted : current);
            }
        }
    }

    @Command(
            description =
                    "Change the settings that are named, and keep the others. Asks first if messages would become unreadable.")
    void update(
            @Parameters(paramLabel = "TOPIC", description = NAME) String topic,
            @Mixin TopicOptions options,
            @Option(
                            names = {"-y", "--yes"},
                            description = YES)
                    boolean yes)
            throws IOException {
        options.check();
        if (options.isEmpty()) {
            throw new UsageException("name something to change: --queues, --flush or --retention-hours");
        }
        try (Client client = admin.connect()) {
            Map<BrokerEndpoint, TopicSettings> holders = findExisting(client, topic);
            Set<String> losses = new LinkedHashSet<>();
            holders.values().forEach(current -> losses.addAll(losses(current, options.applyTo(current))));
            if (!yes && !losses.isEmpty()) {
                admin.terminal().confirm(String.join(" and ", losses));
            }
            for (Map.Entry<BrokerEndpoint, TopicSettings> holder : holders.entrySet()) {
                TopicSettings wanted = options.applyTo(holder.getValue());
                client.topics().update(holder.getKey(), holder.getValue(), wanted);
                report("Updated", holder.getKey(), wanted);
            }
        }
    }

    @Command(description = "Drop a topic's messages, and keep the topic. KeelMQ only.")
    void purge(
            @Parameters(paramLabel = "TOPIC", description = NAME) String topic,
            @Option(
                            names = {"-y", "--yes"},
                            description = YES)
                    boolean yes)
            throws IOException {
        try (Client client = admin.connect()) {
            Set<BrokerEndpoint> holders = findExisting(client, topic).keySet();
            if (!yes) {
                admin.terminal().confirm("drop every message in topic " + topic);
            }
            for (BrokerEndpoint broker : holders) {
                client.topics().purge(broker, topic);
                print("Purged topic " + topic + " on " + broker.name() + ".");
            }
        }
    }

    @Command(description = "Delete a topic, its messages and its groups' offsets.")
    void delete(
            @Parameters(paramLabel = "TOPIC", description = NAME) String topic,
            @Option(
                            names = {"-y", "--yes"},
                            description = YES)
                    boolean yes)
            throws IOException {
        try (Client client = admin.connect()) {
            Set<BrokerEndpoint> holders = findExisting(client, topic).keySet();
            if (!yes) {
                admin.terminal().confirm("delete topic " + topic + " with its messages and its groups' offsets");
            }
            client.topics().delete(holders, topic);
            print("Deleted topic " + topic + ".");
        }
    }

    private static List<String> losses(TopicSettings current, TopicSettings wanted) {
        List<String> losses = new ArrayList<>();
        if (wanted.readQueues() < current.readQueues()) {
            losses.add(
                    "hide the messages of topic " + current.name() + " in queues from " + wanted.readQueues() + " up");
        }
        long hours = TopicFormat.retentionHours(wanted).orElse(Long.MAX_VALUE);
        if (hours < TopicFormat.retentionHours(current).orElse(Long.MAX_VALUE)) {
            losses.add("expire the messages of topic " + current.name() + " that are older than "
                    + Units.count(hours, "hour"));
        }
        return losses;
    }

    private static Map<BrokerEndpoint, TopicSettings> findExisting(Client client, String topic) throws IOException {
        UsageException.check(Names.topicProblem(topic));
        Map<BrokerEndpoint, TopicSettings> holders = find(client, topic);
        if (holders.isEmpty()) {
            throw new ToolException("topic " + topic + " does not exist; 'topic list' shows those that do");
        }
        return holders;
    }

    private static Map<BrokerEndpoint, TopicSettings> find(Client client, String topic) throws IOException {
        Map<BrokerEndpoint, TopicSettings> holders = new LinkedHashMap<>();
        for (BrokerEndpoint broker : client.nameService().brokers()) {
            client.topics().find(broker, topic).ifPresent(settings -> holders.put(broker, settings));
        }
        return holders;
    }

    private void report(String verb, BrokerEndpoint broker, TopicSettings topic) {
        print(verb + " topic " + topic.name() + " on " + broker.name() + ": " + TopicFormat.summary(topic) + ".");
    }

    private void print(String text) {
        admin.terminal().out().println(SafeText.line(text));
    }
}
