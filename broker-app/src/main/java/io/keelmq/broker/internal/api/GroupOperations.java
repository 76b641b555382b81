package io.keelmq.broker.internal.api;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.groups.Groups;
import io.keelmq.broker.internal.groups.Member;
import io.keelmq.broker.internal.groups.Members;
import io.keelmq.broker.internal.inspect.Desk;
import io.keelmq.broker.internal.inspect.Place;
import io.keelmq.broker.internal.inspect.Places;
import io.keelmq.broker.internal.network.Connection;
import io.keelmq.broker.internal.offsets.ResetHandler;
import io.keelmq.broker.internal.stats.Activity;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.request.ResetOffsetsRequest;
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

/** Groups: their lag, their members, and moving them. */
public record GroupOperations(
        Groups groups, Members members, Places places, Activity activity, MessageReader reader, ResetHandler resets) {
    public void addTo(Operations operations) {
        operations
                .read("groups", Need.MONITOR, this::list)
                .read("group", Need.MONITOR, this::describe)
                .read("group/reset-preview", Need.MONITOR, parameters -> reset(parameters, false))
                .change(
                        "group/reset",
                        Need.change("group", "topic", "to", "queue", "offset"),
                        parameters -> reset(parameters, true));
    }

    private JSONObject list(Parameters parameters) {
        boolean all = parameters.bool("system", false);
        boolean onlyDead = parameters.bool("withDeadLetters", false);
        List<String> chosen = groups.names().stream()
                .filter(group -> (all || !Places.isSystemGroup(group)) && parameters.selects(group))
                .filter(group -> !onlyDead || deadLettersOf(group) > 0)
                .toList();
        Map<String, Set<String>> topics = places.topicsByGroup();
        Map<String, List<Place>> page = new LinkedHashMap<>();
        UnaryOperator<List<Place>> withPopped = places.withPopped();
        parameters
                .pageOf(chosen)
                .forEach(group ->
                        page.put(group, withPopped.apply(places.of(group, topics.getOrDefault(group, Set.of())))));
        Map<OffsetKey, Duration> ages =
                places.agesOf(page.values().stream().flatMap(List::stream).toList());
        return parameters.page(
                "groups",
                page.entrySet().stream()
                        .map(group -> summary(group.getKey(), group.getValue(), ages))
                        .toList(),
                chosen.size());
    }

    private long deadLettersOf(String group) {
        String topic = Names.DEAD_LETTER_PREFIX + group;
        return reader.maxOffset(topic, 0) - reader.minOffset(topic, 0);
    }

    private JSONObject summary(String group, List<Place> all, Map<OffsetKey, Duration> ages) {
        return JSONObject.of("name", group, "memberCount", members.countRunning(group), "lag", Places.lagOf(all))
                .fluentPut("lagMillis", Places.lagMillisOf(all, ages))
                .fluentPut("deadLetters", deadLettersOf(group))
                .fluentPut("conflict", members.disagree(group));
    }

    private JSONObject describe(Parameters parameters) {
        String group = parameters.text("name");
        groups.requireExisting(group);
        Set<String> topics = places.topicsOf(group);
        List<Place> all = places.withPopped().apply(places.of(group, topics));
        Map<OffsetKey, Duration> ages = places.agesOf(all);
        List<JSONObject> queues = parameters.pageOf(all).stream()
                .map(place -> queueOf(place)
                        .fluentPut("lag", place.lag())
                        .fluentPut("lagMillis", Places.lagMillisOf(List.of(place), ages)))
                .toList();
        return parameters
                .addPage(summary(group, all, ages), "queues", queues, all.size())
                .fluentPut("topics", topics)
                .fluentPut(
                        "outPerSecond",
                        topics.stream()
                                .mapToDouble(topic -> activity.consumedPerSecond(topic, group))
                                .sum())
                .fluentPut(
                        "members",
                        Stream.concat(
                                        members.of(group).entrySet().stream().map(GroupOperations::memberOf),
                                        members.popping(group).stream().map(GroupOperations::popperOf))
                                .toList());
    }

    private static JSONObject queueOf(Place place) {
        return JSONObject.of(
                        "topic",
                        place.key().topic(),
                        "queue",
                        place.key().queueId(),
                        "start",
                        place.start(),
                        "end",
                        place.end())
                .fluentPut(
                        "committed",
                        place.committed().isPresent() ? place.committed().getAsLong() : null);
    }

    private static JSONObject popperOf(Connection connection) {
        return JSONObject.of("clientId", "-", "address", connection.toString(), "subscriptions", Map.of())
                .fluentPut("mode", "pop");
    }

    private static JSONObject memberOf(Map.Entry<Connection, Member> entry) {
        Member member = entry.getValue();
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

    private JSONObject reset(Parameters parameters, boolean apply) {
        String to = parameters.text("to", "").strip();
        if (to.isEmpty() == (parameters.find("offset") == null) || (to.isEmpty() && parameters.find("queue") == null)) {
            throw new ProtocolException(ResponseCode.INVALID_PARAMETER, "give either to, or a queue and an offset");
        }
        long millis =
                switch (to.toLowerCase(Locale.ROOT)) {
                    case "", "earliest" -> 0;
                    case "latest" -> ResetOffsetsRequest.TO_THE_END;
                    default -> parameters.timeMillis("to", 0);
                };
        ResetOffsetsRequest reset = new ResetOffsetsRequest(
                parameters.text("group"),
                parameters.text("topic"),
                parameters.find("queue") == null
                        ? ResetOffsetsRequest.ALL_QUEUES
                        : (int) Fields.parse("queue", parameters.text("queue"), 0, Integer.MAX_VALUE),
                to.isEmpty()
                        ? Fields.parse("offset", parameters.text("offset"), 0, Long.MAX_VALUE)
                        : ResetOffsetsRequest.BY_TIME,
                millis);
        List<Place> before = places.of(reset.group(), reset.topic());
        Map<MessageQueue, Long> targets = Desk.await(apply ? resets.reset(reset) : resets.targetsOf(reset));
        List<JSONObject> queues = new ArrayList<>();
        long again = 0;
        long skipped = 0;
        for (Map.Entry<MessageQueue, Long> target : targets.entrySet()) {
            if (target.getKey().queueId() < before.size()) {
                Place place = before.get(target.getKey().queueId());
                again += Math.max(0, place.next() - target.getValue());
                skipped += Math.max(0, target.getValue() - place.next());
                queues.add(queueOf(place).fluentPut("target", target.getValue()));
            }
        }
        return parameters.addPage(
                JSONObject.of("again", again, "skipped", skipped), "queues", parameters.pageOf(queues), queues.size());
    }
}
