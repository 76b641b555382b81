package io.keelmq.broker.internal.groups;

import io.keelmq.broker.internal.filter.Filters;
import io.keelmq.broker.internal.network.Connection;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * The members of a consumer group that share queues and subscribe alike. A group has one, except while its members
 * disagree, as in a rolling deploy. Then each subgroup divides all queues of its topics among its own members. Once it is
 * empty it is not used again. Any thread.
 */
final class Subgroup {
    private final Member first;
    private final Map<Connection, String> clientIds = new ConcurrentHashMap<>();
    private final Map<String, Predicate<RecordView>> matchers = new ConcurrentHashMap<>();

    Subgroup(Member first) {
        this.first = first;
    }

    boolean fits(Member member) {
        return first.subscribesLike(member);
    }

    void add(Connection connection, String clientId) {
        clientIds.put(connection, clientId);
    }

    void remove(Connection connection) {
        clientIds.remove(connection);
    }

    boolean contains(Connection connection) {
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

    /** Sorted. An id counts once, or the queues of its second place would go to nobody. */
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
        return own != null && own.wantsTheSameAs(subscription);
    }

    /** Whether its members handle this message if it is of this topic. */
    boolean wants(String topic, RecordView message) {
        Subscription subscription = first.subscriptions().get(topic);
        return subscription == null
                ? subscribesTo(topic)
                : matchers.computeIfAbsent(topic, name -> Filters.matcherOf(subscription))
                        .test(message);
    }
}
