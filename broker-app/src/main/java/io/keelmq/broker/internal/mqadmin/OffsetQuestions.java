package io.keelmq.broker.internal.mqadmin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.inspect.Desk;
import io.keelmq.broker.internal.inspect.Finder;
import io.keelmq.broker.internal.inspect.Place;
import io.keelmq.broker.internal.inspect.Places;
import io.keelmq.broker.internal.stats.Activity;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.body.QueueTable;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Topics' queues, and groups' places in them. */
public record OffsetQuestions(Topics topics, Places places, Finder finder, Activity activity, String brokerName) {
    private static final int MAX_ENTRIES = 1024;

    public void addTo(Questions questions) {
        questions
                .add(RequestCode.TOPIC_OFFSETS, this::topicOffsets)
                .add(RequestCode.GROUP_PROGRESS, this::progress)
                .add(RequestCode.QUEUE_ENTRIES, this::entries)
                .add(
                        RequestCode.GROUPS_OF_TOPIC,
                        request -> Questions.json(Map.of("groupList", places.groupsOf(request.text("topic")))))
                .add(
                        RequestCode.TOPICS_OF_GROUP,
                        request -> Questions.json(Map.of("topicList", places.topicsOf(request.text("group")))));
    }

    private Frame topicOffsets(Frame request) {
        TopicConfig topic = topics.require(request.text("topic"));
        MessageReader reader = finder.reader();
        Map<MessageQueue, JSONObject> table = new LinkedHashMap<>();
        int queueCount = topics.queueCount(topic);
        for (int id = 0; id < queueCount; id++) {
            long end = Desk.await(reader.dispatchedMaxOffset(topic.name(), id));
            table.put(
                    new MessageQueue(topic.name(), brokerName, id),
                    JSONObject.of(
                            "lastUpdateTimestamp",
                            timeBefore(topic.name(), id, end),
                            "maxOffset",
                            end,
                            "minOffset",
                            reader.minOffset(topic.name(), id)));
        }
        return Frame.success()
                .body(QueueTable.encode(table, Map.of("topicPutTps", activity.writtenPerSecond(topic.name()))));
    }

    private long timeBefore(String topic, int queueId, long offset) {
        return offset > finder.reader().minOffset(topic, queueId)
                ? Math.max(0, finder.storeTimeAt(topic, queueId, offset - 1))
                : 0;
    }

    private Frame progress(Frame request) {
        String group = request.text("consumerGroup");
        String only = request.text("topic", "");
        Set<String> names = only.isEmpty()
                ? places.topicsOf(group)
                : new TreeSet<>(List.of(only, Names.popRetryTopic(group, only)));
        Map<MessageQueue, JSONObject> table = new LinkedHashMap<>();
        for (Place place : places.withPopped().apply(places.of(group, names))) {
            OffsetKey key = place.key();
            long committed = place.committed().orElse(0);
            // mqadmin shows the distance from consumerOffset to brokerOffset as lag, and that to pullOffset as in
            // flight.
            long finished = Math.max(0, committed - place.popped().count());
            table.put(
                    new MessageQueue(key.topic(), brokerName, key.queueId()),
                    JSONObject.of("brokerOffset", place.end(), "consumerOffset", finished, "pullOffset", committed)
                            .fluentPut("lastTimestamp", timeBefore(key.topic(), key.queueId(), committed)));
        }
        double perSecond = names.stream()
                .mapToDouble(topic -> activity.consumedPerSecond(topic, group))
                .sum();
        return Frame.success().body(QueueTable.encode(table, Map.of("consumeTps", perSecond)));
    }

    private Frame entries(Frame request) {
        String topic = topics.require(request.text("topic")).name();
        int queueId = request.int32("queueId");
        List<JSONObject> entries =
                finder
                        .from(topic, queueId, request.int64("index"), Math.min(request.int32("count"), MAX_ENTRIES))
                        .stream()
                        .map(record -> JSONObject.of(
                                "eval",
                                false,
                                "physicOffset",
                                record.position(),
                                "physicSize",
                                record.size(),
                                "tagsCode",
                                record.properties().tagHash()))
                        .toList();
        return Questions.json(JSONObject.of(
                "maxQueueIndex",
                finder.reader().maxOffset(topic, queueId),
                "minQueueIndex",
                finder.reader().minOffset(topic, queueId),
                "queueData",
                entries));
    }
}
