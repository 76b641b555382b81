package io.keelmq.tools.internal.admin;

import io.keelmq.client.StartPosition;
import io.keelmq.client.internal.Client;
import io.keelmq.client.internal.admin.GroupAdmin;
import io.keelmq.client.internal.admin.StoredQueues;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.pull.Offsets;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.NameService;
import io.keelmq.client.internal.route.Route;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.message.internal.Names;
import io.keelmq.tools.internal.ToolException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A reader's place in every queue of a topic, taken from and saved to its group if it has one. */
final class Cursors {
    private record Key(String topic, String broker, int queueId) {
        static Key of(TopicQueue queue) {
            return new Key(queue.topic(), queue.broker().name(), queue.id());
        }
    }

    private final NameService nameService;
    private final Offsets offsets;
    private final StoredQueues storedQueues;
    private final GroupAdmin groups;
    private final String topic;
    private final @Nullable String group;
    private final Map<Key, Cursor> cursors = new LinkedHashMap<>();

    Cursors(Client client, String topic, @Nullable String group) {
        nameService = client.nameService();
        offsets = client.offsets();
        groups = client.groups();
        storedQueues = client.storedQueues();
        this.topic = topic;
        this.group = group;
    }

    /** False if there is no such topic. */
    boolean open(boolean fromLatest) throws IOException {
        Optional<Route> route = nameService.route(topic);
        requireNoMembers(route.map(Route::brokers).orElse(List.of()));
        if (route.isPresent() && route.get().readable().isEmpty()) {
            throw new ToolException(
                    "topic " + topic + " is not readable: it is write-only, or its brokers have no master");
        }
        add(route.isPresent() ? storedQueues.of(topic, route.get()) : List.of(), fromLatest);
        add(popRetryQueues(), false);
        return route.isPresent();
    }

    /** This reader does not join the group, so its commits would make the members skip messages. */
    private void requireNoMembers(List<BrokerEndpoint> brokers) throws IOException {
        for (BrokerEndpoint broker : brokers) {
            if (group != null && !groups.members(broker, group).isEmpty()) {
                throw new ToolException("group " + group
                        + " is running, and would miss what is read here; stop it, or leave --group out");
            }
        }
    }

    /** They hold what the group left unacknowledged, if it has used POP. */
    private List<TopicQueue> popRetryQueues() throws IOException {
        return group == null ? List.of() : readableQueuesOf(Names.popRetryTopic(group, topic));
    }

    private List<TopicQueue> readableQueuesOf(String name) throws IOException {
        return nameService.route(name).map(Route::readable).orElse(List.of());
    }

    /** For a reader without a group, which ends with the last message stored at or before {@code until}. */
    void openBetween(StartPosition from, Optional<Instant> until) throws IOException {
        Route route = nameService.requireRoute(topic);
        if (route.readable().isEmpty()) {
            throw new ToolException("topic " + topic + " is not readable");
        }
        List<TopicQueue> queues = storedQueues.of(topic, route);
        List<Long> starts = Futures.awaitEach(queues, queue -> offsets.at(queue, from));
        List<Long> ends = Futures.awaitEach(
                queues,
                queue -> until.map(time -> offsets.behindLastAt(queue, time)).orElseGet(() -> offsets.end(queue)));
        for (int i = 0; i < queues.size(); i++) {
            cursors.put(Key.of(queues.get(i)), new Cursor(queues.get(i), starts.get(i), ends.get(i), starts.get(i)));
        }
    }

    /** Adds the queues that are new since the last look, from their start, and returns their cursors. */
    List<Cursor> discover() throws IOException {
        Optional<Route> route = nameService.route(topic);
        List<TopicQueue> queues = route.isPresent() ? storedQueues.of(topic, route.get()) : List.of();
        return add(
                Stream.concat(queues.stream(), popRetryQueues().stream())
                        .filter(queue -> !cursors.containsKey(Key.of(queue)))
                        .toList(),
                false);
    }

    private List<Cursor> add(List<TopicQueue> queues, boolean fromLatest) throws IOException {
        List<OptionalLong> committed = Futures.awaitEach(queues, this::committedIn);
        List<Long> starts = Futures.awaitEach(queues, offsets::start);
        List<Long> ends = Futures.awaitEach(queues, offsets::end);
        // A group that has read the topic before must miss nothing in a queue that it has not come to.
        boolean skipToEnd = fromLatest && committed.stream().allMatch(OptionalLong::isEmpty);
        List<Cursor> added = new ArrayList<>();
        for (int i = 0; i < queues.size(); i++) {
            long next = skipToEnd ? ends.get(i) : committed.get(i).orElse(starts.get(i));
            added.add(new Cursor(queues.get(i), next, ends.get(i), skipToEnd ? Cursor.NEVER_COMMITTED : next));
        }
        added.forEach(cursor -> cursors.put(Key.of(cursor.queue), cursor));
        return added;
    }

    private CompletableFuture<OptionalLong> committedIn(TopicQueue queue) {
        return group == null
                ? CompletableFuture.completedFuture(OptionalLong.empty())
                : offsets.committed(group, queue);
    }

    List<Cursor> all() {
        return List.copyOf(cursors.values());
    }

    boolean isEmpty() {
        return cursors.isEmpty();
    }

    void commit() throws IOException {
        String name = group;
        if (name != null) {
            List<Cursor> moved = cursors.values().stream()
                    .filter(cursor -> cursor.next != cursor.committed)
                    .toList();
            requireNoMembers(moved.stream()
                    .map(cursor -> cursor.queue.broker())
                    .distinct()
                    .toList());
            Futures.awaitEach(moved, cursor -> offsets.commit(name, cursor.queue, cursor.next));
            moved.forEach(cursor -> cursor.committed = cursor.next);
        }
    }
}
