package io.keelmq.core.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.core.internal.inspect.LagCalculator;
import io.keelmq.core.internal.inspect.QueueProgress;
import io.keelmq.core.internal.stats.TopicRates;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Implements the API's operations that list topics, and that describe a topic's queues and consumer groups. */
public record TopicOperations(TopicRegistry topics, LagCalculator lag, MessageReader reader, TopicRates rates) {
    public void addTo(AdminService admin) {
        admin.read("topics", RequiredPermission.MONITOR, this::list)
                .read("topic", RequiredPermission.MONITOR, this::describe)
                .read(
                        "topic/unlisted-queues",
                        parameters -> parameters.principal().requireDescribeTopic(parameters.text("name")),
                        this::unlistedQueues);
    }

    private JSONObject unlistedQueues(OperationParameters parameters) {
        return JSONObject.of("queues", topics.unlistedQueues(topics.require(parameters.text("name"))));
    }

    private JSONObject list(OperationParameters parameters) {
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
                .fluentPut("inPerSecond", rates.writtenPerSecond(name));
    }

    private JSONObject describe(OperationParameters parameters) {
        TopicConfig topic = topics.require(parameters.text("name"));
        String name = topic.name();
        List<JSONObject> queues = IntStream.range(0, topics.queueCount(topic))
                .skip(parameters.from())
                .limit(parameters.limit())
                .mapToObj(id -> JSONObject.of(
                        "queue", id, "start", reader.minOffset(name, id), "end", reader.maxOffset(name, id)))
                .toList();
        UnaryOperator<List<QueueProgress>> withPopped = lag.withPopped();
        List<JSONObject> groups = lag.groupsOf(name).stream()
                .filter(group -> !LagCalculator.isSystemGroup(group))
                .map(group ->
                        JSONObject.of("name", group, "lag", LagCalculator.lagOf(withPopped.apply(lag.of(group, name)))))
                .toList();
        return parameters.addPage(
                summary(topic).fluentPut("groups", groups), "queues", queues, topics.queueCount(topic));
    }
}
