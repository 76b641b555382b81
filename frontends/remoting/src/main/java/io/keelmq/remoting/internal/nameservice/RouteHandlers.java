package io.keelmq.remoting.internal.nameservice;

import io.keelmq.common.internal.users.Role;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.topics.LocalRoutes;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.body.ClusterInfo;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.body.NameList;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.BrokerIdentity;
import io.keelmq.protocol.internal.request.SendRequest;
import io.keelmq.protocol.internal.request.TopicRequest;
import io.keelmq.remoting.internal.connection.HandlerTable;
import io.keelmq.remoting.internal.connection.Request;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Serves clients as a name server: routes, and lists of brokers and topics, for this broker and those that have registered. */
public record RouteHandlers(LocalRoutes local, BrokerRegistry registry, BrokerIdentity own, LeaderDirectory leader) {
    public void addTo(HandlerTable handlers) {
        handlers.add(RequestCode.ROUTE, leader.whenUpToDate(this::route))
                .add(RequestCode.CLUSTER_INFO, leader.whenUpToDate(this::cluster))
                .add(RequestCode.TOPIC_NAMES, leader.whenUpToDate(request -> topicNames(request, null)))
                .add(
                        RequestCode.TOPICS_OF_CLUSTER,
                        leader.whenUpToDate(
                                request -> topicNames(request, request.frame().text("cluster"))))
                .add(RequestCode.SYSTEM_TOPICS, leader.whenUpToDate(this::systemTopics))
                .add(RequestCode.SYSTEM_TOPICS_OF_BROKER, this::systemTopics);
    }

    static TopicRoute.Queues queuesOf(LocalRoutes.Route route, String brokerName) {
        return new TopicRoute.Queues(
                brokerName, route.readQueues(), route.writeQueues(), route.perm(), route.sysFlag());
    }

    private BrokerData ownFor(Request request) {
        return new BrokerData(own.cluster(), own.name(), Map.of(BrokerData.MASTER, leader.addressFor(request)));
    }

    private void route(Request request) {
        String topic = TopicRequest.decode(request.frame()).topic();
        // Producers ask for the template's route before their first send creates a topic.
        if (!topic.equals(SendRequest.TEMPLATE_TOPIC)) {
            request.principal().requireDescribeTopic(topic);
        }
        TopicRoute others = registry.routeOf(topic);
        LocalRoutes.Route here = others.queues().isEmpty() ? local.require(topic) : local.find(topic);
        List<BrokerData> brokers = others.brokers();
        List<TopicRoute.Queues> queues = others.queues();
        if (here != null) {
            brokers = joined(ownFor(request), brokers, BrokerData::brokerName);
            queues = joined(queuesOf(here, own.name()), queues, TopicRoute.Queues::brokerName);
        }
        request.respond(Frame.success().body(new TopicRoute(brokers, queues, local.orderedQueuesOf(topic)).encode()));
    }

    /** Sorted by name, so that clients which hash a key over the route agree, whichever name server they ask. */
    private static <T> List<T> joined(T own, List<T> others, Function<T, String> name) {
        return Stream.concat(Stream.of(own), others.stream())
                .sorted(Comparator.comparing(name))
                .toList();
    }

    private void cluster(Request request) {
        List<BrokerData> brokers = joined(ownFor(request), registry.brokers(), BrokerData::brokerName);
        request.respond(Frame.success().body(new ClusterInfo(brokers).encode()));
    }

    private void topicNames(Request request, @Nullable String cluster) {
        request.respond(Frame.success().body(NameList.TOPICS.encode(namesIn(request.principal(), cluster))));
    }

    /** A null cluster stands for all. */
    private List<String> namesIn(Principal principal, @Nullable String cluster) {
        principal.requireRole(Role.MONITOR);
        Set<String> names = new TreeSet<>(registry.topicNames(cluster));
        if (cluster == null || cluster.equals(own.cluster())) {
            local.all().forEach(route -> names.add(route.topic()));
        }
        return List.copyOf(names);
    }

    /** Retry and dead-letter topics are left out, because tools recognize those by their names. */
    private void systemTopics(Request request) {
        Set<String> ofOtherBrokers = registry.brokers().stream()
                .flatMap(broker -> Stream.of(broker.cluster(), broker.brokerName()))
                .collect(Collectors.toSet());
        List<String> names = namesIn(request.principal(), null).stream()
                .filter(name -> (local.isSystem(name) || ofOtherBrokers.contains(name)) && !name.startsWith("%"))
                .toList();
        request.respond(Frame.success()
                .body(JsonBody.encode(Map.of(
                        "topicList",
                        names,
                        "brokerAddr",
                        ownFor(request).master().orElseThrow()))));
    }
}
