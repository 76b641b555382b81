package io.keelmq.broker.internal.nameservice;

import io.keelmq.broker.internal.network.Endpoint;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.body.ClusterInfo;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.body.NameList;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.TopicRequest;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Answers as a name server would that knows this one broker. Routes follow the topics at once. */
public final class NameService {
    private final Topics topics;
    private final String clusterName;
    private final String brokerName;
    private final String usualAddress;

    public NameService(Topics topics, String clusterName, String brokerName, Endpoint advertised) {
        this.topics = topics;
        this.clusterName = clusterName;
        this.brokerName = brokerName;
        usualAddress = advertised.toString();
    }

    /** As the clients of the request's listener reach it. */
    private BrokerData brokerFor(Request request) {
        return new BrokerData(
                clusterName,
                brokerName,
                Map.of(
                        BrokerData.MASTER,
                        Objects.requireNonNullElse(request.connection().advertisedAddress(), usualAddress)));
    }

    public void route(Request request) {
        TopicConfig topic = topics.require(TopicRequest.decode(request.frame()).topic());
        TopicRoute.Queues queues = new TopicRoute.Queues(
                brokerName, topic.readQueues(), topic.writeQueues(), topics.permissionOf(topic), topic.sysFlag());
        request.answer(Frame.success().body(new TopicRoute(List.of(brokerFor(request)), List.of(queues)).encode()));
    }

    public void cluster(Request request) {
        request.answer(Frame.success().body(new ClusterInfo(List.of(brokerFor(request))).encode()));
    }

    public void topicNames(Request request) {
        request.answer(Frame.success()
                .body(NameList.TOPICS.encode(
                        topics.all().stream().map(TopicConfig::name).toList())));
    }

    public void topicsOfCluster(Request request) {
        if (request.frame().text("cluster").equals(clusterName)) {
            topicNames(request);
        } else {
            request.answer(Frame.success().body(NameList.TOPICS.encode(List.of())));
        }
    }

    /** Retries and dead letters are left out: tools know those by their names. */
    public void systemTopics(Request request) {
        List<String> names = topics.all().stream()
                .map(TopicConfig::name)
                .filter(name -> topics.isSystem(name) && !name.startsWith("%"))
                .toList();
        request.answer(Frame.success()
                .body(JsonBody.encode(Map.of(
                        "topicList",
                        names,
                        "brokerAddr",
                        brokerFor(request).master().orElseThrow()))));
    }

    /** Tools send this after deleting the topic on the broker, which took its route along. */
    public void deleteRoute(Request request) {
        request.answer(Frame.success());
    }
}
