package io.keelmq.broker.internal.nameservice;

import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.body.ClusterInfo;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.body.NameList;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.BrokerIdentity;
import io.keelmq.protocol.internal.request.TopicRequest;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers as a name server, for the broker in this process and for those that have registered. The former's routes follow its topics at once. */
public record NameService(
        Topics topics, Registry registry, BrokerIdentity own, Directions directions, KeyValues values) {
    private BrokerData ownFor(Request request) {
        return new BrokerData(own.cluster(), own.name(), Map.of(BrokerData.MASTER, directions.addressFor(request)));
    }

    public void route(Request request) {
        String name = TopicRequest.decode(request.frame()).topic();
        TopicRoute route = registry.routeOf(name);
        TopicConfig topic = route.queues().isEmpty() ? topics.require(name) : topics.find(name);
        List<BrokerData> brokers = route.brokers();
        List<TopicRoute.Queues> queues = route.queues();
        if (topic != null) {
            brokers = joined(ownFor(request), brokers, BrokerData::brokerName);
            queues = joined(topics.queuesOf(topic, own.name()), queues, TopicRoute.Queues::brokerName);
        }
        request.answer(Frame.success().body(new TopicRoute(brokers, queues, values.orderTopicConf(name)).encode()));
    }

    /** By name, so that clients which hash a key over the route agree whichever name service they ask. */
    private static <T> List<T> joined(T own, List<T> others, Function<T, String> name) {
        return Stream.concat(Stream.of(own), others.stream())
                .sorted(Comparator.comparing(name))
                .toList();
    }

    public void cluster(Request request) {
        List<BrokerData> brokers = joined(ownFor(request), registry.brokers(), BrokerData::brokerName);
        request.answer(Frame.success().body(new ClusterInfo(brokers).encode()));
    }

    public void topicNames(Request request) {
        request.answer(Frame.success().body(NameList.TOPICS.encode(namesIn(null))));
    }

    public void topicsOfCluster(Request request) {
        request.answer(Frame.success()
                .body(NameList.TOPICS.encode(namesIn(request.frame().text("cluster")))));
    }

    private List<String> namesIn(@Nullable String cluster) {
        Set<String> names = new TreeSet<>(registry.topicNames(cluster));
        if (cluster == null || cluster.equals(own.cluster())) {
            topics.all().forEach(topic -> names.add(topic.name()));
        }
        return List.copyOf(names);
    }

    /** Retries and dead letters are left out: tools know those by their names. */
    public void systemTopics(Request request) {
        Set<String> ofOthers = registry.brokers().stream()
                .flatMap(broker -> Stream.of(broker.cluster(), broker.brokerName()))
                .collect(Collectors.toSet());
        List<String> names = namesIn(null).stream()
                .filter(name -> (topics.isSystem(name) || ofOthers.contains(name)) && !name.startsWith("%"))
                .toList();
        request.answer(Frame.success()
                .body(JsonBody.encode(Map.of(
                        "topicList",
                        names,
                        "brokerAddr",
                        ownFor(request).master().orElseThrow()))));
    }
}
