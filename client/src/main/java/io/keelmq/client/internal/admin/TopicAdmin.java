package io.keelmq.client.internal.admin;

import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.UnsupportedException;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.NameServiceClient;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.ConfigTable;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PutTopicRequest;
import io.keelmq.protocol.internal.request.TopicRequest;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sends one broker the SDK's requests to list, create, update, purge and delete topics. Thread-safe; calls block. */
public final class TopicAdmin {

    private final NameServiceClient nameService;
    private final BrokerClient brokers;

    public TopicAdmin(NameServiceClient nameService, BrokerClient brokers) {
        this.nameService = nameService;
        this.brokers = brokers;
    }

    /** Returns whether the broker created the topic for its own use, such as for retries or dead letters. */
    public static boolean isSystemTopic(BrokerEndpoint broker, String topic) {
        return Names.isSystemTopic(topic)
                || List.of(broker.name(), broker.cluster(), broker.cluster() + "_REPLY_TOPIC")
                        .contains(topic);
    }

    /** Returns them ordered by name. */
    public List<TopicSettings> list(BrokerEndpoint broker) throws IOException {
        return Futures.await(brokers.call(
                broker,
                Frame.request(RequestCode.ALL_TOPICS),
                response -> ConfigTable.TOPICS
                        .decode(BrokerClient.requireSuccess("list the topics of " + broker.name(), response)
                                .body())
                        .entrySet()
                        .stream()
                        .map(topic -> TopicSettings.fromJson(topic.getKey(), topic.getValue()))
                        .toList()));
    }

    /** Searches the list of all topics, because RocketMQ 4 has no request for a single topic. */
    public Optional<TopicSettings> find(BrokerEndpoint broker, String topic) throws IOException {
        return list(broker).stream()
                .filter(settings -> settings.name().equals(topic))
                .findFirst();
    }

    public void create(BrokerEndpoint broker, TopicSettings topic) throws IOException {
        put(broker, Map.of(), topic, "create");
    }

    /** Needs the current settings, because the request carries attributes as a list of changes. */
    public void update(BrokerEndpoint broker, TopicSettings current, TopicSettings wanted) throws IOException {
        put(broker, current.attributes(), wanted, "update");
    }

    private void put(BrokerEndpoint broker, Map<String, String> before, TopicSettings topic, String verb)
            throws IOException {
        Map<String, String> set = new TreeMap<>(topic.attributes());
        set.entrySet().removeAll(before.entrySet());
        String changes = Stream.concat(
                        set.entrySet().stream().map(attribute -> "+" + attribute.getKey() + "=" + attribute.getValue()),
                        before.keySet().stream()
                                .filter(key -> !topic.attributes().containsKey(key))
                                .map(key -> "-" + key))
                .collect(Collectors.joining(","));
        Frame response = call(
                broker,
                new PutTopicRequest(
                                topic.name(),
                                topic.readQueues(),
                                topic.writeQueues(),
                                topic.perm(),
                                topic.filterType(),
                                topic.sysFlag(),
                                topic.ordered(),
                                changes)
                        .encode());
        String action = verb + " topic " + topic.name() + " on " + broker.name();
        for (String key : set.keySet()) {
            if (response.code() == ResponseCode.SYSTEM_ERROR
                    && String.valueOf(response.remark()).contains("unsupported key: " + key)) {
                throw new UnsupportedException(
                        "could not " + action + ": that broker does not know the attribute " + key);
            }
        }
        BrokerClient.requireSuccess(action, response);
        if (!set.isEmpty()) {
            verifyAttributesApplied(broker, topic.name(), set.keySet());
        }
    }

    /** RocketMQ 4 has no topic attributes, and silently ignores them. */
    private void verifyAttributesApplied(BrokerEndpoint broker, String topic, Set<String> keys) throws IOException {
        if (!find(broker, topic)
                .map(TopicSettings::attributes)
                .orElse(Map.of())
                .keySet()
                .containsAll(keys)) {
            throw new UnsupportedException(broker.name() + " has topic " + topic + ", but ignored the attribute "
                    + String.join(" and ", keys));
        }
    }

    /** Deletes the topic's messages but keeps its settings and offsets. KeelMQ only. */
    public void purge(BrokerEndpoint broker, String topic) throws IOException {
        Frame response = call(broker, new TopicRequest(topic).encode(RequestCode.PURGE_TOPIC));
        if (response.code() == ResponseCode.NOT_SUPPORTED) {
            throw new UnsupportedException(
                    broker.name() + " cannot purge a topic, which needs KeelMQ; delete the topic and create it again");
        }
        BrokerClient.requireSuccess("purge topic " + topic + " on " + broker.name(), response);
    }

    /** Removes the topic from these brokers, then its route from the name service. */
    public void delete(Collection<BrokerEndpoint> holders, String topic) throws IOException {
        for (BrokerEndpoint broker : holders) {
            BrokerClient.requireSuccess(
                    "delete topic " + topic + " on " + broker.name(),
                    call(broker, new TopicRequest(topic).encode(RequestCode.DELETE_TOPIC)));
        }
        nameService.deleteRoute(topic);
    }

    private Frame call(BrokerEndpoint broker, Frame request) throws IOException {
        return Futures.await(brokers.call(broker, request, response -> response));
    }
}
