package io.keelmq.core.internal;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.core.internal.admin.AdminService;
import io.keelmq.core.internal.admin.BrokerStatusService;
import io.keelmq.core.internal.admin.ClusterOperations;
import io.keelmq.core.internal.admin.DeliveryOperations;
import io.keelmq.core.internal.admin.DeliveryStatusResolver;
import io.keelmq.core.internal.admin.GroupOperations;
import io.keelmq.core.internal.admin.MessageOperations;
import io.keelmq.core.internal.admin.ProgressService;
import io.keelmq.core.internal.admin.StatusOperations;
import io.keelmq.core.internal.admin.TopicOperations;
import io.keelmq.core.internal.admin.TraceOperation;
import io.keelmq.core.internal.cluster.ClusterDirectory;
import io.keelmq.core.internal.cluster.ReplicaSet;
import io.keelmq.core.internal.config.CoreConfig;
import io.keelmq.core.internal.config.ListenerInfo;
import io.keelmq.core.internal.config.RuntimeSettings;
import io.keelmq.core.internal.doctor.ClusterChecks;
import io.keelmq.core.internal.doctor.DiskForecast;
import io.keelmq.core.internal.doctor.Doctor;
import io.keelmq.core.internal.doctor.GroupChecks;
import io.keelmq.core.internal.doctor.HostChecks;
import io.keelmq.core.internal.doctor.SecurityChecks;
import io.keelmq.core.internal.doctor.StoreChecks;
import io.keelmq.core.internal.groups.GroupMembers;
import io.keelmq.core.internal.groups.GroupRegistry;
import io.keelmq.core.internal.inspect.AdminExecutor;
import io.keelmq.core.internal.inspect.LagCalculator;
import io.keelmq.core.internal.inspect.MessageAges;
import io.keelmq.core.internal.inspect.MessageFinder;
import io.keelmq.core.internal.metrics.MetricsCollector;
import io.keelmq.core.internal.metrics.MetricsService;
import io.keelmq.core.internal.offsets.OffsetResetter;
import io.keelmq.core.internal.send.ConsoleSender;
import io.keelmq.core.internal.stats.TopicRates;
import io.keelmq.core.internal.stats.TrafficCounters;
import io.keelmq.core.internal.stats.TrafficHistory;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.read.MessageReader;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds the parts of the core that serve operators: the JSON API, the doctor, the status services and the metrics. */
final class AdminWiring {
    private final MessageStore store;
    private final StoreMonitor monitor;
    private final MessageReader reader;
    private final TopicRegistry topics;
    private final GroupRegistry groups;
    private final GroupMembers members;
    private final TrafficCounters traffic;
    private final @Nullable ReplicaSet replicaSet;
    private final AdminExecutor executor;
    private final Time time;
    private final TrafficHistory history;
    private final TopicRates rates;
    private final LagCalculator lag;
    private final MessageFinder finder;
    private final DiskForecast forecast;

    AdminWiring(
            MessageStore store,
            TopicRegistry topics,
            GroupRegistry groups,
            GroupMembers members,
            TrafficCounters traffic,
            @Nullable ReplicaSet replicaSet,
            AdminExecutor executor,
            Time time) {
        this.store = store;
        this.topics = topics;
        this.groups = groups;
        this.members = members;
        this.traffic = traffic;
        this.replicaSet = replicaSet;
        this.executor = executor;
        this.time = time;
        monitor = store.monitor();
        reader = store.reader();
        history = new TrafficHistory(traffic, monitor, time);
        rates = new TopicRates(store.metadata(), reader, store.offsets(), time);
        lag = new LagCalculator(
                topics,
                groups,
                members,
                reader,
                store.offsets(),
                store.delivery(),
                monitor,
                new MessageAges(reader, store.offsets(), time));
        finder = new MessageFinder(reader);
        forecast = new DiskForecast(monitor, history);
        executor.every(Duration.ofSeconds(1), history::sample);
        executor.every(Duration.ofSeconds(10), rates::sample);
    }

    Doctor newDoctor(CoreConfig config, ListenerInfo listeners, SecurityChecks security, ClusterDirectory cluster) {
        return new Doctor(
                new StoreChecks(
                        monitor,
                        store.metadata(),
                        reader,
                        history,
                        forecast,
                        config.store().root()),
                new GroupChecks(lag, members, topics, rates, monitor, reader),
                new HostChecks(listeners.bindAddress(), listeners.storeAddress()),
                security,
                new ClusterChecks(cluster, replicaSet));
    }

    /** The part of the status that does not change while the store is open. */
    Map<String, Object> identityOf(CoreConfig config, ListenerInfo listeners) {
        Map<String, Object> identity = new LinkedHashMap<>();
        identity.put("broker", config.brokerName());
        identity.put("cluster", config.clusterName());
        identity.put("address", listeners.address());
        identity.put("httpPort", listeners.httpPort());
        identity.put("store", config.store().root().toString());
        identity.put("flushMode", (replicaSet == null ? config.store().flush().mode() : FlushMode.SYNC_FLUSH).name());
        identity.put("startTime", time.epochMillis());
        return identity;
    }

    AdminService newAdminService(
            Map<String, Object> identity,
            Doctor doctor,
            RuntimeSettings settings,
            ClusterDirectory cluster,
            OffsetResetter resetter,
            ConsoleSender sender) {
        AdminService admin = new AdminService(executor, replicaSet);
        DeliveryService delivery = store.delivery();
        new StatusOperations(identity, monitor, topics, groups, history, forecast, doctor, settings).addTo(admin);
        new ClusterOperations(cluster, replicaSet).addTo(admin);
        new TopicOperations(topics, lag, reader, rates).addTo(admin);
        new GroupOperations(groups, members, lag, rates, reader, resetter).addTo(admin);
        new MessageOperations(topics, finder, sender, time).addTo(admin);
        new DeliveryOperations(delivery, finder, groups).addTo(admin);
        new TraceOperation(
                        topics,
                        finder,
                        lag,
                        monitor,
                        new DeliveryStatusResolver(finder, lag, members, monitor, delivery))
                .addTo(admin);
        return admin;
    }

    BrokerStatusService newStatusService(RuntimeSettings settings) {
        return new BrokerStatusService(monitor, topics, reader, history, rates, settings, executor);
    }

    ProgressService newProgressService() {
        return new ProgressService(topics, lag, finder, rates, executor);
    }

    MetricsService newMetricsService() {
        return new MetricsService(
                new MetricsCollector(traffic, history, monitor, forecast, topics, members, lag, reader, replicaSet),
                executor);
    }
}
