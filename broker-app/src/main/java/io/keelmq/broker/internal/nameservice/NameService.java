package io.keelmq.broker.internal.nameservice;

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
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;

/** Answers as a name server would that knows this one broker. Routes follow the topics at once. */
public final class NameService {
    private final Topics topics;
    private final BrokerData broker;

    public NameService(Topics topics, String clusterName, String brokerName, InetSocketAddress advertised) {
        this.topics = topics;
        // No brackets round an IPv6 address: clients split at the last colon, and compare with a record's store host.
        String address = advertised.getAddress().getHostAddress() + ":" + advertised.getPort();
        broker = new BrokerData(clusterName, brokerName, Map.of(BrokerData.MASTER, address));
    }

    public void route(Request request) {
        TopicConfig topic = topics.require(TopicRequest.decode(request.frame()).topic());
        TopicRoute.Queues queues = new TopicRoute.Queues(
                broker.brokerName(),
                topic.readQueues(),
                topic.writeQueues(),
                topics.permissionOf(topic),
                topic.sysFlag());
        request.answer(Frame.success().body(new TopicRoute(List.of(broker), List.of(queues)).encode()));
    }

    public void cluster(Request request) {
        request.answer(Frame.success().body(new ClusterInfo(List.of(broker)).encode()));
    }

    public void topicNames(Request request) {
        request.answer(Frame.success()
                .body(NameList.TOPICS.encode(
                        topics.all().stream().map(TopicConfig::name).toList())));
    }

    public void topicsOfCluster(Request request) {
        if (request.frame().text("cluster").equals(broker.cluster())) {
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
                .body(JsonBody.encode(
                        Map.of("topicList", names, "brokerAddr", broker.master().orElseThrow()))));
    }

    /** Tools send this after deleting the topic on the broker, which took its route along. */
    public void deleteRoute(Request request) {
        request.answer(Frame.success());
    }
}
