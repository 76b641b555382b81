package io.keelmq.core.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.groups.GroupMember;
import io.keelmq.core.internal.groups.GroupMembers;
import io.keelmq.core.internal.groups.GroupRegistry;
import io.keelmq.core.internal.inspect.AdminExecutor;
import io.keelmq.core.internal.inspect.LagCalculator;
import io.keelmq.core.internal.inspect.QueueProgress;
import io.keelmq.core.internal.offsets.OffsetResetter;
import io.keelmq.core.internal.offsets.ResetSpec;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.stats.TopicRates;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.OffsetKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Implements the API's operations that list consumer groups with their lag and members, and that reset their offsets.
 */
public record GroupOperations(
        GroupRegistry groups,
        GroupMembers members,
        LagCalculator lag,
        TopicRates rates,
        MessageReader reader,
        OffsetResetter resetter) {
    public void addTo(AdminService admin) {
        admin.read("groups", RequiredPermission.MONITOR, this::list)
                .read("group", RequiredPermission.MONITOR, this::describe)
                .read("group/reset-preview", RequiredPermission.MONITOR, parameters -> reset(parameters, false))
                .change(
                        "group/reset",
                        RequiredPermission.change("group", "topic", "to", "queue", "offset"),
                        parameters -> reset(parameters, true));
    }

    private JSONObject list(OperationParameters parameters) {
        boolean all = parameters.bool("system", false);
        boolean onlyDead = parameters.bool("withDeadLetters", false);
        List<String> chosen = groups.names().stream()
                .filter(group -> (all || !LagCalculator.isSystemGroup(group)) && parameters.selects(group))
                .filter(group -> !onlyDead || deadLettersOf(group) > 0)
                .toList();
        Map<String, Set<String>> topics = lag.topicsByGroup();
        Map<String, List<QueueProgress>> page = new LinkedHashMap<>();
        UnaryOperator<List<QueueProgress>> withPopped = lag.withPopped();
        parameters
                .pageOf(chosen)
                .forEach(group ->
                        page.put(group, withPopped.apply(lag.of(group, topics.getOrDefault(group, Set.of())))));
        Map<OffsetKey, Duration> ages =
                lag.agesOf(page.values().stream().flatMap(List::stream).toList());
        return parameters.page(
                "groups",
                page.entrySet().stream()
                        .map(group -> summary(group.getKey(), group.getValue(), ages))
                        .toList(),
                chosen.size());
    }

    private long deadLettersOf(String group) {
        String topic = Names.deadLetterTopic(group);
        return reader.maxOffset(topic, 0) - reader.minOffset(topic, 0);
    }

    private JSONObject summary(String group, List<QueueProgress> all, Map<OffsetKey, Duration> ages) {
        return JSONObject.of("name", group, "memberCount", members.countRunning(group), "lag", LagCalculator.lagOf(all))
                .fluentPut("lagMillis", LagCalculator.lagMillisOf(all, ages))
                .fluentPut("deadLetters", deadLettersOf(group))
                .fluentPut("conflict", members.disagree(group));
    }

    private JSONObject describe(OperationParameters parameters) {
        String group = parameters.text("name");
        groups.requireExisting(group);
        Set<String> topics = lag.topicsOf(group);
        List<QueueProgress> all = lag.withPopped().apply(lag.of(group, topics));
        Map<OffsetKey, Duration> ages = lag.agesOf(all);
        List<JSONObject> queues = parameters.pageOf(all).stream()
                .map(progress -> queueOf(progress)
                        .fluentPut("lag", progress.lag())
                        .fluentPut("lagMillis", LagCalculator.lagMillisOf(List.of(progress), ages)))
                .toList();
        return parameters
                .addPage(summary(group, all, ages), "queues", queues, all.size())
                .fluentPut("topics", topics)
                .fluentPut(
                        "outPerSecond",
                        topics.stream()
                                .mapToDouble(topic -> rates.consumedPerSecond(topic, group))
                                .sum())
                .fluentPut(
                        "members",
                        Stream.concat(
                                        members.of(group).entrySet().stream().map(GroupOperations::memberOf),
                                        members.popping(group).stream().map(GroupOperations::popperOf))
                                .toList());
    }

    private static JSONObject queueOf(QueueProgress progress) {
        return JSONObject.of(
                        "topic",
                        progress.key().topic(),
                        "queue",
                        progress.key().queueId(),
                        "start",
                        progress.start(),
                        "end",
                        progress.end())
                .fluentPut(
                        "committed",
                        progress.committed().isPresent() ? progress.committed().getAsLong() : null);
    }

    private static JSONObject popperOf(ClientConnection connection) {
        return JSONObject.of("clientId", "-", "address", connection.toString(), "subscriptions", Map.of())
                .fluentPut("mode", "pop");
    }

    private static JSONObject memberOf(Map.Entry<ClientConnection, GroupMember> entry) {
        GroupMember member = entry.getValue();
        Map<String, String> filters = new TreeMap<>();
        member.subscriptions().forEach((topic, subscription) -> {
            if (!topic.startsWith(Names.RETRY_PREFIX)) {
                filters.put(topic, subscription.expression());
            }
        });
        return JSONObject.of(
                        "clientId", member.clientId(), "address", entry.getKey().toString(), "subscriptions", filters)
                .fluentPut("mode", member.broadcasting() ? "broadcast" : member.push() ? "push" : "pull");
    }

    private JSONObject reset(OperationParameters parameters, boolean apply) {
        String to = parameters.text("to", "").strip();
        if (to.isEmpty() == (parameters.find("offset") == null) || (to.isEmpty() && parameters.find("queue") == null)) {
            throw new BrokerException(Status.INVALID_ARGUMENT, "give either to, or a queue and an offset");
        }
        long millis =
                switch (to.toLowerCase(Locale.ROOT)) {
                    case "", "earliest" -> 0;
                    case "latest" -> ResetSpec.TO_THE_END;
                    default -> parameters.timeMillis("to", 0);
                };
        ResetSpec reset = new ResetSpec(
                parameters.text("group"),
                parameters.text("topic"),
                parameters.find("queue") == null
                        ? ResetSpec.ALL_QUEUES
                        : (int) parameters.number("queue", 0, Integer.MAX_VALUE),
                to.isEmpty() ? parameters.number("offset", 0, Long.MAX_VALUE) : ResetSpec.BY_TIME,
                millis);
        List<QueueProgress> before = lag.of(reset.group(), reset.topic());
        Map<Integer, Long> targets = AdminExecutor.await(apply ? resetter.reset(reset) : resetter.targetsOf(reset));
        List<JSONObject> queues = new ArrayList<>();
        long again = 0;
        long skipped = 0;
        for (Map.Entry<Integer, Long> target : targets.entrySet()) {
            if (target.getKey() < before.size()) {
                QueueProgress progress = before.get(target.getKey());
                again += Math.max(0, progress.next() - target.getValue());
                skipped += Math.max(0, target.getValue() - progress.next());
                queues.add(queueOf(progress).fluentPut("target", target.getValue()));
            }
        }
        return parameters.addPage(
                JSONObject.of("again", again, "skipped", skipped), "queues", parameters.pageOf(queues), queues.size());
    }
}
