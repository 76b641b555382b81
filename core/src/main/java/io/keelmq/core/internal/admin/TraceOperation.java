package io.keelmq.core.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.core.internal.inspect.LagCalculator;
import io.keelmq.core.internal.inspect.MessageFinder;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Implements the API's trace, which shows where a message is and which groups have consumed it. It works from the
 * index, the offsets and the pending records, so sends and pulls record nothing for it.
 */
public record TraceOperation(
        TopicRegistry topics,
        MessageFinder finder,
        LagCalculator lag,
        StoreMonitor store,
        DeliveryStatusResolver statuses) {
    private static final int MAX_MESSAGES = 64;

    public void addTo(AdminService admin) {
        admin.search(
                "trace",
                parameters -> {
                    RequiredPermission.MONITOR.check(parameters);
                    RequiredPermission.readTopic(parameters);
                },
                this::trace); // a trace shows all groups, so it needs the monitor role too
    }

    private JSONObject trace(OperationParameters parameters) {
        String key = parameters.text("key").strip();
        String only = parameters.find("topic");
        List<String> names = only != null
                ? List.of(topics.require(only).name())
                : topics.all().stream()
                        .map(TopicConfig::name)
                        .filter(name -> !topics.isSystem(name))
                        .toList();
        Map<String, Set<String>> topicsByGroup = lag.topicsByGroup();
        OpenLeases leases = statuses.leases();
        List<JSONObject> found = new ArrayList<>();
        Set<List<String>> shown = new HashSet<>();
        for (int i = 0; i < names.size() && found.size() < MAX_MESSAGES; i++) {
            for (RecordView record : finder.byKey(names.get(i), key)) {
                shown.add(List.of(record.topic(), MessageJson.idOf(record)));
                Stream<JSONObject> sharing = topicsByGroup.keySet().stream()
                        .filter(group -> !LagCalculator.isSystemGroup(group))
                        .filter(group ->
                                topicsByGroup.getOrDefault(group, Set.of()).contains(record.topic()))
                        .map(group -> statuses.of(group, record, leases));
                List<JSONObject> groups =
                        Stream.concat(sharing, statuses.ofBroadcasts(record)).toList();
                found.add(MessageJson.of(record).fluentPut("state", "stored").fluentPut("groups", groups));
            }
        }
        for (RecordView record : finder.byKey(Names.PENDING_TOPIC, key)) {
            String topic = PendingRecord.topicOf(record);
            if (names.contains(topic)
                    && (shown.add(List.of(topic, MessageJson.idOf(record))) || store.isPending(record))) {
                found.add(MessageJson.of(record)
                        .fluentPut("state", stateOfPending(record))
                        .fluentPut("groups", List.of()));
            }
        }
        found.sort(Comparator.comparing(message -> message.getLong("storeTime")));
        return JSONObject.of("messages", found);
    }

    private String stateOfPending(RecordView record) {
        boolean timer = record.queueId() == PendingRecord.TIMERS;
        if (store.isPending(record)) {
            return timer ? "delayed" : "undecided";
        }
        return timer ? "cancelled" : "rolled back";
    }
}
