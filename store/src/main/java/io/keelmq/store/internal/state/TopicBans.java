package io.keelmq.store.internal.state;

import static java.util.Objects.requireNonNull;

import com.alibaba.fastjson2.JSONObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Holds the topics that each consumer group may not consume, which RocketMQ calls the forbiddenTable. The dispatcher
 * updates it, and any thread may read it.
 */
public final class TopicBans {
    private final Map<String, Set<String>> byGroup = new ConcurrentHashMap<>();

    TopicBans() {}

    void apply(StateChange change) {
        if (change instanceof StateChange.DeleteGroup delete) {
            byGroup.remove(delete.group());
        } else if (change instanceof StateChange.PutTopicBan put && put.banned()) {
            byGroup.computeIfAbsent(put.group(), group -> ConcurrentHashMap.newKeySet())
                    .add(put.topic());
        } else if (change instanceof StateChange.PutTopicBan put) {
            byGroup.computeIfPresent(
                    put.group(), (group, topics) -> topics.remove(put.topic()) && topics.isEmpty() ? null : topics);
        }
    }

    public boolean isBanned(String group, String topic) {
        return byGroup.getOrDefault(group, Set.of()).contains(topic);
    }

    /** Returns all bans, sorted by group and topic. */
    public List<StateChange.PutTopicBan> all() {
        List<StateChange.PutTopicBan> bans = new ArrayList<>();
        new TreeMap<>(byGroup)
                .forEach((group, topics) -> topics.stream()
                        .sorted()
                        .forEach(topic -> bans.add(new StateChange.PutTopicBan(group, topic, true))));
        return bans;
    }

    /** Returns RocketMQ's form: the denied permissions, by group and topic. */
    public static JSONObject toJson(List<StateChange.PutTopicBan> bans) {
        JSONObject table = new JSONObject();
        bans.forEach(ban -> ((JSONObject) table.computeIfAbsent(ban.group(), group -> new JSONObject()))
                .put(ban.topic(), TopicConfig.PERM_READ));
        return table;
    }

    /** Throws a {@link RuntimeException} if the table has another shape. */
    public static List<StateChange.PutTopicBan> fromJson(Map<?, ?> table) {
        List<StateChange.PutTopicBan> bans = new ArrayList<>();
        table.forEach((group, topics) -> ((Map<?, ?>) requireNonNull(topics)).forEach((topic, withheld) -> {
            int permissions = Integer.parseInt(String.valueOf(withheld));
            if (permissions > 0 && (permissions & TopicConfig.PERM_READ) != 0) {
                bans.add(new StateChange.PutTopicBan(String.valueOf(group), String.valueOf(topic), true));
            }
        }));
        return bans;
    }
}
