package io.keelmq.core.internal.groups;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.core.internal.filter.MessageFilters;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * Holds those members of a consumer group that have the same subscriptions. A group has one subgroup, except while its
 * members subscribe differently, as in a rolling deploy. Each subgroup then divides all queues of its topics among its
 * own members. An empty subgroup is not used again. Thread-safe.
 */
final class Subgroup {
    private final GroupMember first;
    private final Map<ClientConnection, String> clientIds = new ConcurrentHashMap<>();
    private final Map<String, Predicate<RecordView>> matchers = new ConcurrentHashMap<>();

    Subgroup(GroupMember first) {
        this.first = first;
    }

    boolean fits(GroupMember member) {
        return first.subscribesLike(member);
    }

    void add(ClientConnection connection, String clientId) {
        clientIds.put(connection, clientId);
    }

    void remove(ClientConnection connection) {
        clientIds.remove(connection);
    }

    boolean contains(ClientConnection connection) {
        return clientIds.containsKey(connection);
    }

    boolean containsClient(String clientId) {
        return clientIds.containsValue(clientId);
    }

    int size() {
        return clientIds.size();
    }

    boolean isEmpty() {
        return clientIds.isEmpty();
    }

    /** Sorted, and without duplicates, because the queues assigned to a duplicate id would be read by nobody. */
    List<String> clientIds() {
        return clientIds.values().stream().distinct().sorted().toList();
    }

    /** The SDK's pull consumer also reads the POP retries of its topics, which its heartbeat does not name. */
    boolean subscribesTo(String topic) {
        return first.subscriptions().containsKey(topic)
                || (!first.push()
                        && Names.parsePopRetryTopic(topic)
                                .filter(retries -> subscribesTo(retries.topic()))
                                .isPresent());
    }

    boolean has(Subscription subscription) {
        Subscription own = first.subscriptions().get(subscription.topic());
        return own != null && own.hasSameFilterAs(subscription);
    }

    /** Whether the members' filter for this topic accepts the message. */
    boolean wants(String topic, RecordView message) {
        Subscription subscription = first.subscriptions().get(topic);
        return subscription == null
                ? subscribesTo(topic)
                : matchers.computeIfAbsent(topic, name -> MessageFilters.matcherOf(subscription))
                        .test(message);
    }
}
