package io.keelmq.store.internal.rocketmq;

import static java.util.Objects.requireNonNull;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import com.alibaba.fastjson2.JSONReader;
import io.keelmq.message.internal.NameEscapes;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.TopicBans;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Lists the three JSON files in {@code config/}, and converts each file's table to and from state changes. */
public enum ConfigKind {
    TOPICS("topics.json", "topicConfigTable"),
    GROUPS("subscriptionGroup.json", "subscriptionGroupTable"),
    OFFSETS("consumerOffset.json", "offsetTable");

    static final String BAN_TABLE = "forbiddenTable";

    private final String fileName;
    private final String tableName;

    ConfigKind(String fileName, String tableName) {
        this.fileName = fileName;
        this.tableName = tableName;
    }

    public String fileName() {
        return fileName;
    }

    public boolean holds(StateChange change) {
        return switch (this) {
            case TOPICS -> change instanceof StateChange.PutTopic;
            case GROUPS -> change instanceof StateChange.PutGroup || change instanceof StateChange.PutTopicBan;
            case OFFSETS -> change instanceof StateChange.PutOffset;
        };
    }

    /** Formats the tables as members of the file's JSON object. */
    String format(List<StateChange> changes) {
        Map<String, String> rows = new TreeMap<>();
        Map<String, Map<Integer, Long>> offsets = new HashMap<>();
        List<StateChange.PutTopicBan> bans = new ArrayList<>();
        for (StateChange change : changes) {
            if (change instanceof StateChange.PutTopic put) {
                rows.put(put.topic().name(), put.topic().toJson().toJSONString());
            } else if (change instanceof StateChange.PutGroup put) {
                rows.put(put.group().name(), put.group().toString());
            } else if (change instanceof StateChange.PutTopicBan ban) {
                bans.add(ban);
            } else if (change instanceof StateChange.PutOffset put) {
                String rowName = NameEscapes.escape(put.key().topic()) + "@"
                        + NameEscapes.escape(put.key().group());
                offsets.computeIfAbsent(rowName, name -> new TreeMap<>())
                        .put(put.key().queueId(), put.offset());
            }
        }
        offsets.forEach((name, queues) -> rows.put(
                name,
                queues.entrySet().stream()
                        // RocketMQ leaves integer keys unquoted.
                        .map(queue -> queue.getKey() + ":" + queue.getValue())
                        .collect(Collectors.joining(",", "{", "}"))));
        String banTable = this == GROUPS ? "\"" + BAN_TABLE + "\":" + TopicBans.toJson(bans) + ",\n\t" : "";
        return banTable
                + rows.entrySet().stream()
                        .map(row -> "\n\t\t" + JSON.toJSONString(row.getKey()) + ":" + row.getValue())
                        .collect(Collectors.joining(",", "\"" + tableName + "\":{", "\n\t}"));
    }

    /** Returns empty if the text is not a valid file of this kind. */
    Optional<List<StateChange>> parse(String text) {
        try {
            if (!(JSON.parse(text, JSONReader.Feature.DisableReferenceDetect) instanceof Map<?, ?> file)
                    || !(file.get(tableName) instanceof Map<?, ?> table)) {
                return Optional.empty();
            }
            List<StateChange> changes = new ArrayList<>();
            table.forEach((name, row) -> parseRow(String.valueOf(name), (Map<?, ?>) requireNonNull(row), changes));
            if (this == GROUPS && file.get(BAN_TABLE) instanceof Map<?, ?> bans) {
                changes.addAll(TopicBans.fromJson(bans));
            }
            return Optional.of(changes);
        } catch (RuntimeException notJson) { // on garbage, the parser also throws exceptions other than its own
            return Optional.empty();
        }
    }

    private void parseRow(String name, Map<?, ?> row, List<StateChange> changes) {
        if (this == OFFSETS) {
            int at = name.indexOf('@');
            row.forEach((queueId, offset) -> changes.add(new StateChange.PutOffset(
                    new OffsetKey(
                            NameEscapes.unescape(name.substring(at + 1)),
                            NameEscapes.unescape(name.substring(0, at)),
                            Integer.parseInt(String.valueOf(queueId))),
                    Long.parseLong(String.valueOf(offset)))));
        } else if (this == GROUPS) {
            changes.add(
                    new StateChange.PutGroup(GroupConfig.fromJson(new JSONObject(row).fluentPut("groupName", name))));
        } else if (Names.storedTopicProblem(name).isEmpty() && !name.equals(Names.STATE_TOPIC)) {
            changes.add(
                    new StateChange.PutTopic(TopicConfig.fromJson(new JSONObject(row).fluentPut("topicName", name))));
        }
    }
}
