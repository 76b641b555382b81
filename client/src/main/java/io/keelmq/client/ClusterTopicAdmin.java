package io.keelmq.client;

import io.keelmq.client.internal.admin.TopicAdmin;
import io.keelmq.client.internal.admin.TopicSettings;
import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.NotFoundException;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.NameServiceClient;
import io.keelmq.client.internal.route.Route;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Lists, creates, updates and deletes topics across all brokers of a cluster. Thread-safe; calls block. */
record ClusterTopicAdmin(NameServiceClient nameService, TopicAdmin topics) {
    /** Returns the topics ordered by name, then by broker. */
    List<DefaultTopicInfo> all() throws IOException {
        List<DefaultTopicInfo> all = new ArrayList<>();
        for (BrokerEndpoint broker : nameService.brokers()) {
            topics.list(broker).forEach(settings -> all.add(new DefaultTopicInfo(broker, settings)));
        }
        all.sort(Comparator.comparing(DefaultTopicInfo::name));
        return all;
    }

    List<DefaultTopicInfo> find(String name) throws IOException {
        return all().stream().filter(topic -> topic.name().equals(name)).toList();
    }

    private List<DefaultTopicInfo> require(String name) throws IOException {
        List<DefaultTopicInfo> holders = find(name);
        if (holders.isEmpty()) {
            throw new NotFoundException("topic " + name + " does not exist");
        }
        return holders;
    }

    void create(TopicSpec spec) throws IOException {
        List<BrokerEndpoint> missingOn = new ArrayList<>(
                spec.broker().isPresent()
                        ? List.of(nameService.broker(spec.broker().get()))
                        : nameService.brokers());
        for (DefaultTopicInfo holder :
                find(spec.name()).stream().filter(spec::appliesTo).toList()) {
            if (!spec.matches(holder)) {
                throw new ClientException(
                        "topic " + spec.name() + " exists on " + holder.broker() + " with other settings; update it");
            }
            missingOn.remove(holder.endpoint());
        }
        for (BrokerEndpoint broker : missingOn) {
            topics.create(
                    broker,
                    TopicSettings.of(spec.name(), TopicSpec.DEFAULT_QUEUES).with(spec.queues(), spec.attributes()));
        }
        awaitRoute(spec, missingOn);
    }

    void update(TopicSpec spec) throws IOException {
        List<DefaultTopicInfo> holders =
                require(spec.name()).stream().filter(spec::appliesTo).toList();
        if (holders.isEmpty()) {
            throw new NotFoundException("topic " + spec.name() + " does not exist on "
                    + spec.broker().orElseThrow());
        }
        for (DefaultTopicInfo holder : holders) {
            topics.update(
                    holder.endpoint(), holder.settings(), holder.settings().with(spec.queues(), spec.attributes()));
        }
    }

    /**
     * Waits up to three seconds for the route, because RocketMQ responds before it has registered a new topic with its
     * name servers.
     */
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

    void purge(String name) throws IOException {
        for (DefaultTopicInfo holder : require(name)) {
            topics.purge(holder.endpoint(), name);
        }
    }

    void delete(String name) throws IOException {
        topics.delete(require(name).stream().map(DefaultTopicInfo::endpoint).toList(), name);
    }
}
