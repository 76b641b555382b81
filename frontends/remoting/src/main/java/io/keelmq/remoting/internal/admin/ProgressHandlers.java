package io.keelmq.remoting.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.core.internal.admin.ProgressService;
import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.body.QueueTable;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.remoting.internal.connection.HandlerTable;
import io.keelmq.remoting.internal.connection.Request;
import java.util.LinkedHashMap;
import java.util.Map;

/** Serves {@code mqadmin}'s requests for the queues of a topic and the progress of a consumer group. */
public record ProgressHandlers(ProgressService progress, String brokerName) {
    public void addTo(HandlerTable handlers) {
        handlers.add(RequestCode.TOPIC_OFFSETS, this::topicOffsets)
                .add(RequestCode.GROUP_PROGRESS, this::groupProgress)
                .add(RequestCode.QUEUE_ENTRIES, this::queueEntries)
                .add(
                        RequestCode.GROUPS_OF_TOPIC,
                        request -> request.respondWhen(
                                progress.groupsOf(
                                        request.principal(), request.frame().text("topic")),
                                RequestWeight.HEAVY,
                                groups -> JsonResponses.of(Map.of("groupList", groups))))
                .add(
                        RequestCode.TOPICS_OF_GROUP,
                        request -> request.respondWhen(
                                progress.topicsOf(
                                        request.principal(), request.frame().text("group")),
                                RequestWeight.HEAVY,
                                topics -> JsonResponses.of(Map.of("topicList", topics))));
    }

    private void topicOffsets(Request request) {
        String topic = request.frame().text("topic");
        request.respondWhen(progress.topicOffsets(request.principal(), topic), RequestWeight.HEAVY, offsets -> {
            Map<MessageQueue, JSONObject> table = new LinkedHashMap<>();
            for (ProgressService.QueueBounds queue : offsets.queues()) {
                table.put(
                        new MessageQueue(topic, brokerName, queue.queueId()),
                        JSONObject.of("lastUpdateTimestamp", queue.lastStoreTimeMillis())
                                .fluentPut("maxOffset", queue.maxOffset())
                                .fluentPut("minOffset", queue.minOffset()));
            }
            return Frame.success().body(QueueTable.encode(table, Map.of("topicPutTps", offsets.writtenPerSecond())));
        });
    }

    private void groupProgress(Request request) {
        Fields fields = request.frame();
        request.respondWhen(
                progress.groupProgress(request.principal(), fields.text("consumerGroup"), fields.text("topic", "")),
                RequestWeight.HEAVY,
                this::encode);
    }

    /** {@code mqadmin} shows the distance from consumerOffset to brokerOffset as lag, and that to pullOffset as in flight. */
    private Frame encode(ProgressService.GroupProgress group) {
        Map<MessageQueue, JSONObject> table = new LinkedHashMap<>();
        for (ProgressService.QueuePosition queue : group.queues()) {
            table.put(
                    new MessageQueue(queue.topic(), brokerName, queue.queueId()),
                    JSONObject.of("brokerOffset", queue.maxOffset())
                            .fluentPut("consumerOffset", Math.max(0, queue.committedOffset() - queue.unacknowledged()))
                            .fluentPut("pullOffset", queue.committedOffset())
                            .fluentPut("lastTimestamp", queue.lastStoreTimeMillis()));
        }
        return Frame.success().body(QueueTable.encode(table, Map.of("consumeTps", group.consumedPerSecond())));
    }

    private void queueEntries(Request request) {
        Fields fields = request.frame();
        request.respondWhen(
                progress.queueEntries(
                        request.principal(),
                        fields.text("topic"),
                        fields.int32("queueId"),
                        fields.int64("index"),
                        fields.int32("count")),
                RequestWeight.HEAVY,
                queue -> JsonResponses.of(JSONObject.of("maxQueueIndex", queue.maxOffset())
                        .fluentPut("minQueueIndex", queue.minOffset())
                        .fluentPut(
                                "queueData",
                                queue.entries().stream()
                                        .map(ProgressHandlers::jsonOf)
                                        .toList())));
    }

    private static JSONObject jsonOf(ProgressService.QueueEntry entry) {
        return JSONObject.of("eval", false, "physicOffset", entry.commitLogOffset())
                .fluentPut("physicSize", entry.recordBytes())
                .fluentPut("tagsCode", entry.tagHash());
    }
}
