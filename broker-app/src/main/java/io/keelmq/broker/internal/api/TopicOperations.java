package io.keelmq.broker.internal.api;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.inspect.Place;
import io.keelmq.broker.internal.inspect.Places;
import io.keelmq.broker.internal.stats.Activity;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Topics and their queues. */
public record TopicOperations(Topics topics, Places places, MessageReader reader, Activity activity) {
    public void addTo(Operations operations) {
        operations
                .read("topics", Need.MONITOR, this::list)
                .read("topic", Need.MONITOR, this::describe)
                .read(
                        "topic/unlisted-queues",
                        parameters -> parameters.caller().requireSight(parameters.text("name")),
                        this::unlistedQueues);
    }

    private JSONObject unlistedQueues(Parameters parameters) {
        return JSONObject.of("queues", topics.unlistedQueues(topics.require(parameters.text("name"))));
    }

    private JSONObject list(Parameters parameters) {
        boolean all = parameters.bool("system", false);
        List<TopicConfig> chosen = topics.all().stream()
                .filter(topic -> (all || !topics.isSystem(topic.name())) && parameters.selects(topic.name()))
                .toList();
        return parameters.page(
                "topics", parameters.pageOf(chosen).stream().map(this::summary).toList(), chosen.size());
    }

    private JSONObject summary(TopicConfig topic) {
        String name = topic.name();
        return JSONObject.of("name", name, "queueCount", topic.queues(), "system", topics.isSystem(name))
                .fluentPut("readable", (topic.perm() & TopicConfig.PERM_READ) != 0)
                .fluentPut("writable", (topic.perm() & TopicConfig.PERM_WRITE) != 0)
                .fluentPut("attributes", topic.attributes())
                .fluentPut(
                        "messages",
                        IntStream.range(0, topics.queueCount(topic))
                                .mapToLong(id -> reader.maxOffset(name, id) - reader.minOffset(name, id))
                                .sum())
                .fluentPut("inPerSecond", activity.writtenPerSecond(name));
    }

    private JSONObject describe(Parameters parameters) {
        TopicConfig topic = topics.require(parameters.text("name"));
        String name = topic.name();
        List<JSONObject> queues = IntStream.range(0, topics.queueCount(topic))
                .skip(parameters.from())
                .limit(parameters.limit())
                .mapToObj(id -> JSONObject.of(
                        "queue", id, "start", reader.minOffset(name, id), "end", reader.maxOffset(name, id)))
                .toList();
        UnaryOperator<List<Place>> withPopped = places.withPopped();
        List<JSONObject> groups = places.groupsOf(name).stream()
                .filter(group -> !Places.isSystemGroup(group))
                .map(group ->
                        JSONObject.of("name", group, "lag", Places.lagOf(withPopped.apply(places.of(group, name)))))
                .toList();
        return parameters.addPage(
                summary(topic).fluentPut("groups", groups), "queues", queues, topics.queueCount(topic));
    }
}
