package io.keelmq.client.internal.admin;

import io.keelmq.client.TopicSpec;
import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.NameService;
import io.keelmq.client.internal.route.Route;
import io.keelmq.client.internal.send.Sender;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Topics on all the brokers that the name service knows. Any thread; calls block. */
public record ClusterTopics(NameService nameService, TopicAdmin topics) {
    /** By name, then broker. */
    public List<BrokerTopic> all() throws IOException {
        List<BrokerTopic> all = new ArrayList<>();
        for (BrokerEndpoint broker : nameService.brokers()) {
            topics.list(broker).forEach(settings -> all.add(new BrokerTopic(broker, settings)));
        }
        all.sort(Comparator.comparing(BrokerTopic::name));
        return all;
    }

    public List<BrokerTopic> find(String name) throws IOException {
        return all().stream().filter(topic -> topic.name().equals(name)).toList();
    }

    private List<BrokerTopic> require(String name) throws IOException {
        List<BrokerTopic> holders = find(name);
        if (holders.isEmpty()) {
            throw new ClientException("topic " + name + " does not exist");
        }
        return holders;
    }

    public void create(TopicSpec spec) throws IOException {
        List<BrokerEndpoint> lacking = new ArrayList<>(nameService.brokers());
        for (BrokerTopic holder : find(spec.name())) {
            if (!TopicSettings.matches(spec, holder)) {
                throw new ClientException(
                        "topic " + spec.name() + " exists on " + holder.broker() + " with other settings; update it");
            }
            lacking.remove(holder.endpoint());
        }
        for (BrokerEndpoint broker : lacking) {
            topics.create(
                    broker,
                    TopicSettings.of(spec.name(), Sender.NEW_TOPIC_QUEUES).with(spec));
        }
        awaitRoute(spec, lacking);
    }

    public void update(TopicSpec spec) throws IOException {
        List<BrokerTopic> holders = require(spec.name());
        for (BrokerTopic holder : holders) {
            topics.update(
                    holder.endpoint(), holder.settings(), holder.settings().with(spec));
        }
    }

    /** RocketMQ answers before it has told its name servers. */
    private void awaitRoute(TopicSpec spec, List<BrokerEndpoint> brokers) throws IOException {
        for (int attempt = 0;
                attempt < 100
                        && !nameService
                                .route(spec.name())
                                .map(Route::brokers)
                                .orElse(List.of())
                                .containsAll(brokers);
                attempt++) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(30));
        }
    }

    public void purge(String name) throws IOException {
        for (BrokerTopic holder : require(name)) {
            topics.purge(holder.endpoint(), name);
        }
    }

    public void delete(String name) throws IOException {
        topics.delete(require(name).stream().map(BrokerTopic::endpoint).toList(), name);
    }
}
