package io.keelmq.tools.internal.admin;

import io.keelmq.client.Admin;
import io.keelmq.client.BrokerInfo;
import io.keelmq.client.QueueClient;
import io.keelmq.client.QueueId;
import io.keelmq.client.RouteInfo;
import io.keelmq.client.StartPosition;
import io.keelmq.message.internal.Names;
import io.keelmq.tools.internal.ToolException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tracks a reader's position in every queue of a topic, and loads and commits its consumer group's offsets if it has one. */
final class TopicCursors {
    private final Admin admin;
    private final QueueClient queues;
    private final String topic;
    private final @Nullable String group;
    private final Map<QueueId, QueueCursor> cursors = new LinkedHashMap<>();

    TopicCursors(Admin admin, String topic, @Nullable String group) {
        this.admin = admin;
        this.topic = topic;
        this.group = group;
        queues = admin.queueClient();
    }

    /** Returns false if the topic does not exist. */
    boolean open(boolean fromLatest) {
        Optional<RouteInfo> route = queues.route(topic);
        if (route.isPresent()) {
            requireNoMembers(route.get().brokers().stream().map(BrokerInfo::name));
            if (route.get().readableQueues().isEmpty()) {
                throw new ToolException(
                        "topic " + topic + " is not readable: it is write-only, or its brokers have no master");
            }
            add(queues.storedQueues(topic), fromLatest);
        }
        add(popRetryQueues(), false);
        return route.isPresent();
    }

    /** This reader does not join the group, so its commits would make running members skip messages. */
    private void requireNoMembers(Stream<String> brokers) {
        String name = group;
        if (name != null
                && brokers.distinct()
                        .anyMatch(broker -> !admin.members(name, broker).isEmpty())) {
            throw new ToolException(
                    "group " + name + " is running, and would miss what is read here; stop it, or leave --group out");
        }
    }

    /** These queues hold the messages that the group left unacknowledged while it used POP. */
    private List<QueueId> popRetryQueues() {
        return group == null
                ? List.of()
                : queues.route(Names.popRetryTopic(group, topic))
                        .map(RouteInfo::readableQueues)
                        .orElse(List.of());
    }

    /** Opens a reader without a group, which ends after the last message stored at or before {@code until}. */
    void openBetween(StartPosition from, Optional<Instant> until) {
        RouteInfo route =
                queues.route(topic).orElseThrow(() -> new ToolException("topic " + topic + " does not exist"));
        if (route.readableQueues().isEmpty()) {
            throw new ToolException("topic " + topic + " is not readable");
        }
        List<QueueId> all = queues.storedQueues(topic);
        Map<QueueId, Long> starts = queues.offsetsAt(all, from);
        Map<QueueId, Long> ends = until.map(time -> queues.offsetsAfter(all, time))
                .orElseGet(() -> queues.offsetsAt(all, StartPosition.latest()));
        starts.forEach((queue, start) ->
                cursors.put(queue, new QueueCursor(queue, start, Objects.requireNonNull(ends.get(queue)), start)));
    }

    /** Adds the queues that have appeared since the last call, from their start, and returns their cursors. */
    List<QueueCursor> discover() {
        List<QueueId> stored = queues.route(topic).isPresent() ? queues.storedQueues(topic) : List.of();
        return add(
                Stream.concat(stored.stream(), popRetryQueues().stream())
                        .filter(queue -> !cursors.containsKey(queue))
                        .toList(),
                false);
    }

    private List<QueueCursor> add(List<QueueId> added, boolean fromLatest) {
        Map<QueueId, Long> committed = group == null ? Map.of() : queues.committedOffsets(group, added);
        Map<QueueId, Long> starts = queues.offsetsAt(added, StartPosition.earliest());
        Map<QueueId, Long> ends = queues.offsetsAt(added, StartPosition.latest());
        // A group that has read the topic before must not skip a queue in which it has no offset yet.
        boolean skipToEnd = fromLatest && committed.isEmpty();
        List<QueueCursor> created = new ArrayList<>();
        starts.forEach((queue, start) -> {
            long end = Objects.requireNonNull(ends.get(queue));
            long next = skipToEnd ? end : committed.getOrDefault(queue, start);
            created.add(new QueueCursor(queue, next, end, skipToEnd ? QueueCursor.NEVER_COMMITTED : next));
        });
        created.forEach(cursor -> cursors.put(cursor.queue, cursor));
        return created;
    }

    List<QueueCursor> all() {
        return List.copyOf(cursors.values());
    }

    boolean isEmpty() {
        return cursors.isEmpty();
    }

    void commit() {
        String name = group;
        if (name != null) {
            List<QueueCursor> moved = cursors.values().stream()
                    .filter(cursor -> cursor.next != cursor.committed)
                    .toList();
            requireNoMembers(moved.stream().map(cursor -> cursor.queue.broker()));
            queues.commitOffsets(
                    name, moved.stream().collect(Collectors.toMap(cursor -> cursor.queue, cursor -> cursor.next)));
            moved.forEach(cursor -> cursor.committed = cursor.next);
        }
    }
}
