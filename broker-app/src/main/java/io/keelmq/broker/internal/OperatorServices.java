package io.keelmq.broker.internal;

import io.keelmq.broker.internal.api.ClusterOperations;
import io.keelmq.broker.internal.api.DeliveryOperations;
import io.keelmq.broker.internal.api.Fates;
import io.keelmq.broker.internal.api.GroupOperations;
import io.keelmq.broker.internal.api.MessageOperations;
import io.keelmq.broker.internal.api.Operations;
import io.keelmq.broker.internal.api.StatusOperations;
import io.keelmq.broker.internal.api.TopicOperations;
import io.keelmq.broker.internal.api.Trace;
import io.keelmq.broker.internal.doctor.ClusterChecks;
import io.keelmq.broker.internal.doctor.DiskForecast;
import io.keelmq.broker.internal.doctor.Doctor;
import io.keelmq.broker.internal.doctor.GroupChecks;
import io.keelmq.broker.internal.doctor.HostChecks;
import io.keelmq.broker.internal.doctor.SecurityChecks;
import io.keelmq.broker.internal.doctor.StoreChecks;
import io.keelmq.broker.internal.groups.Groups;
import io.keelmq.broker.internal.groups.Members;
import io.keelmq.broker.internal.groups.Producers;
import io.keelmq.broker.internal.http.Readiness;
import io.keelmq.broker.internal.inspect.Desk;
import io.keelmq.broker.internal.inspect.Finder;
import io.keelmq.broker.internal.inspect.Places;
import io.keelmq.broker.internal.metrics.BrokerCollector;
import io.keelmq.broker.internal.metrics.Metrics;
import io.keelmq.broker.internal.mqadmin.BrokerQuestions;
import io.keelmq.broker.internal.mqadmin.ClientQuestions;
import io.keelmq.broker.internal.mqadmin.OffsetQuestions;
import io.keelmq.broker.internal.mqadmin.Questions;
import io.keelmq.broker.internal.nameservice.Cluster;
import io.keelmq.broker.internal.network.Routes;
import io.keelmq.broker.internal.offsets.ResetHandler;
import io.keelmq.broker.internal.security.Security;
import io.keelmq.broker.internal.settings.LiveSettings;
import io.keelmq.broker.internal.stats.Activity;
import io.keelmq.broker.internal.stats.History;
import io.keelmq.broker.internal.stats.Traffic;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.replication.internal.ReplicaSet;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.support.Refusal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Puts together all that operators use: the API, the doctor, the metrics and the requests of RocketMQ's tools. */
final class OperatorServices {
    /** The parts of the service that they look at. */
    record Parts(
            Topics topics,
            Groups groups,
            Members members,
            Producers producers,
            ResetHandler resets,
            Traffic traffic,
            Cluster cluster,
            @Nullable ReplicaSet group) {}

    private final Desk desk;
    private final StoreMonitor monitor;
    private final @Nullable ReplicaSet group;
    private final Operations operations;
    private final OffsetQuestions offsetQuestions;
    private final ClientQuestions clientQuestions;
    private final BrokerQuestions brokerQuestions;
    private final Supplier<Metrics> newMetrics;
    private @Nullable Metrics metrics;

    OperatorServices(
            BrokerConfig config,
            LiveSettings settings,
            MessageStore store,
            Security security,
            Parts parts,
            Desk desk,
            Time time) {
        this.desk = desk;
        group = parts.group();
        monitor = store.monitor();
        MessageReader reader = store.reader();
        Topics topics = parts.topics();
        Members members = parts.members();
        History history = new History(parts.traffic(), monitor, time);
        Activity activity = new Activity(store.metadata(), reader, store.offsets(), time);
        desk.every(Duration.ofSeconds(1), history::sample);
        desk.every(Duration.ofSeconds(10), activity::sample);

        Places places = new Places(topics, members, reader, store.offsets(), store.delivery(), monitor, time);
        Finder finder = new Finder(reader);
        DiskForecast forecast = new DiskForecast(monitor, history);
        Doctor doctor = new Doctor(
                new StoreChecks(
                        monitor,
                        store.metadata(),
                        reader,
                        history,
                        forecast,
                        config.store().root()),
                new GroupChecks(places, members, topics, activity, monitor, reader),
                new HostChecks(
                        config.listeners().bindAddress(), config.listeners().storeAddress()),
                new SecurityChecks(security, config.listeners().isExposed(), time),
                new ClusterChecks(parts.cluster(), group));

        operations = new Operations(desk, group);
        new StatusOperations(
                        identityOf(config, time), monitor, topics, parts.groups(), history, forecast, doctor, settings)
                .addTo(operations);
        new ClusterOperations(parts.cluster(), group).addTo(operations);
        new TopicOperations(topics, places, reader, activity).addTo(operations);
        new GroupOperations(parts.groups(), members, places, activity, reader, parts.resets()).addTo(operations);
        new MessageOperations(topics, finder, store.delivery(), parts.traffic(), config.maxMessageBytes(), time)
                .addTo(operations);
        new DeliveryOperations(store.delivery(), finder, parts.groups()).addTo(operations);
        new Trace(topics, finder, places, monitor, new Fates(finder, places, members, monitor, store.delivery()))
                .addTo(operations);

        offsetQuestions = new OffsetQuestions(topics, places, finder, activity, config.brokerName());
        clientQuestions = new ClientQuestions(members, parts.producers(), reader, config.brokerName());
        brokerQuestions = new BrokerQuestions(monitor, topics, finder, history, activity, settings, time.epochMillis());
        newMetrics = () -> new Metrics(new BrokerCollector(
                parts.traffic(), history, monitor, forecast, topics, members, places, reader, parts.group()));
    }

    private static Map<String, Object> identityOf(BrokerConfig config, Time time) {
        Map<String, Object> identity = new LinkedHashMap<>();
        identity.put("broker", config.brokerName());
        identity.put("cluster", config.clusterName());
        identity.put("address", config.listeners().advertised().toString());
        identity.put("httpPort", config.listeners().http().port());
        identity.put("store", config.store().root().toString());
        identity.put(
                "flushMode",
                config.group() == null ? config.store().flush().mode().name() : FlushMode.SYNC_FLUSH.name());
        identity.put("startTime", time.epochMillis());
        return identity;
    }

    Routes addTo(Routes routes) {
        Questions questions = new Questions(desk, routes);
        offsetQuestions.addTo(questions);
        brokerQuestions.addTo(questions);
        clientQuestions.addTo(routes);
        return routes.add(RequestCode.OPERATE, operations::serve);
    }

    Readiness.Running forHttp() {
        return new Readiness.Running(
                operations,
                () -> desk.submit(() -> metrics().scrape()),
                () -> {
                    Refusal refusal = monitor.refusal();
                    if (refusal != null) {
                        return refusal.message();
                    }
                    return group != null && group.status().leader() == null ? group.unavailableReason() : null;
                },
                monitor::derivedFilesProblem);
    }

    private synchronized Metrics metrics() {
        if (metrics == null) {
            metrics = newMetrics.get();
        }
        return metrics;
    }
}
