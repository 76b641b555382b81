package io.keelmq.core.internal;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.core.internal.admin.HealthCheck;
import io.keelmq.core.internal.cluster.ClusterDirectory;
import io.keelmq.core.internal.cluster.ReplicaSet;
import io.keelmq.core.internal.config.CoreConfig;
import io.keelmq.core.internal.config.DeliverySwitches;
import io.keelmq.core.internal.config.ListenerInfo;
import io.keelmq.core.internal.config.ResourceLimits;
import io.keelmq.core.internal.config.RuntimeSettings;
import io.keelmq.core.internal.doctor.Doctor;
import io.keelmq.core.internal.doctor.SecurityChecks;
import io.keelmq.core.internal.filter.MessageFilters;
import io.keelmq.core.internal.groups.AssignmentService;
import io.keelmq.core.internal.groups.ClientService;
import io.keelmq.core.internal.groups.GroupMembers;
import io.keelmq.core.internal.groups.GroupRegistry;
import io.keelmq.core.internal.groups.GroupService;
import io.keelmq.core.internal.groups.MembershipService;
import io.keelmq.core.internal.groups.ProducerRegistry;
import io.keelmq.core.internal.groups.PullConnections;
import io.keelmq.core.internal.groups.QueueLockStore;
import io.keelmq.core.internal.groups.QueueLocks;
import io.keelmq.core.internal.groups.SubgroupCoordinator;
import io.keelmq.core.internal.inspect.AdminExecutor;
import io.keelmq.core.internal.metadata.KeyValueService;
import io.keelmq.core.internal.metadata.MetadataQuota;
import io.keelmq.core.internal.metadata.MetadataWriter;
import io.keelmq.core.internal.offsets.ConsumerOffsetService;
import io.keelmq.core.internal.offsets.OffsetResetter;
import io.keelmq.core.internal.offsets.QueueOffsetService;
import io.keelmq.core.internal.offsets.ResetFences;
import io.keelmq.core.internal.pop.AckService;
import io.keelmq.core.internal.pop.HeldPops;
import io.keelmq.core.internal.pop.PopService;
import io.keelmq.core.internal.pull.LongPolling;
import io.keelmq.core.internal.pull.PullService;
import io.keelmq.core.internal.query.QueryService;
import io.keelmq.core.internal.retry.RetryRouter;
import io.keelmq.core.internal.retry.RetryService;
import io.keelmq.core.internal.send.ConsoleSender;
import io.keelmq.core.internal.send.DeferralRules;
import io.keelmq.core.internal.send.MessageSizeLimit;
import io.keelmq.core.internal.send.QueuedSends;
import io.keelmq.core.internal.send.RecallService;
import io.keelmq.core.internal.send.SendBatch;
import io.keelmq.core.internal.send.SendService;
import io.keelmq.core.internal.send.SendValidator;
import io.keelmq.core.internal.send.SpecialSends;
import io.keelmq.core.internal.session.EventLoop;
import io.keelmq.core.internal.session.SharedLimit;
import io.keelmq.core.internal.stats.TrafficCounters;
import io.keelmq.core.internal.topics.BuiltInTopics;
import io.keelmq.core.internal.topics.KeyQueueReduction;
import io.keelmq.core.internal.topics.KeyQueueService;
import io.keelmq.core.internal.topics.LocalRoutes;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.core.internal.topics.TopicService;
import io.keelmq.core.internal.transaction.TransactionService;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.read.MessageReader;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Builds the core's objects on top of an open store, and owns its background threads. A replica gets a new one each time
 * that it reopens its store.
 */
public final class BrokerCore implements AutoCloseable {
    private static final long LOCK_SWEEP_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final CoreConfig config;
    private final MessageStore store;
    private final @Nullable ReplicaSet replicaSet;
    private final Time time;
    private final MetadataWriter writer = new MetadataWriter();
    private final AdminExecutor adminExecutor = new AdminExecutor();
    private final TrafficCounters traffic = new TrafficCounters();
    private final QueuedSends queuedSends = new QueuedSends(traffic);
    private final List<LongPolling> pollingOfLoops = new CopyOnWriteArrayList<>();
    private final MetadataQuota quota;
    private final SharedLimit heldPullLimit;
    private final TopicRegistry topics;
    private final GroupRegistry groups;
    private final GroupMembers members;
    private final ProducerRegistry producers;
    private final QueueLocks locks;
    private final @Nullable QueueLockStore lockStore;
    private final SubgroupCoordinator subgroups;
    private final ResetFences resetFences;
    private final RetryRouter retryRouter;
    private final HeldPops heldPops;
    private final SendValidator validator;
    private final TransactionService transactions;
    private volatile long lockSweepNanos;

    /** The store must be open and not yet started. The replica set is null on a single broker. */
    public BrokerCore(CoreConfig config, MessageStore store, @Nullable ReplicaSet replicaSet, Time time) {
        this.config = config;
        this.store = store;
        this.replicaSet = replicaSet;
        this.time = time;
        MetadataStore metadata = store.metadata();
        ResourceLimits limits = config.limits();
        quota = new MetadataQuota(
                metadata,
                store.offsets(),
                limits.maxTopics(),
                limits.maxQueues(),
                limits.maxGroups(),
                limits.maxOffsets());
        heldPullLimit = limits.newHeldPullLimit();
        SharedLimit subscriptionLimit = limits.newSubscriptionLimit();
        BuiltInTopics builtIn = new BuiltInTopics(
                config.clusterName(),
                config.brokerName(),
                config.autoCreateTopics(),
                config.defaultTopicQueues(),
                config.delivery().traceTopic());
        topics = new TopicRegistry(
                metadata, writer, builtIn, config.autoCreateTopics(), config.brokerPermission(), quota);
        groups = new GroupRegistry(metadata, writer, time, config.autoCreateGroups(), quota);
        members = new GroupMembers(time, groups::notifiesMembers, subscriptionLimit);
        producers = new ProducerRegistry(subscriptionLimit);
        locks = new QueueLocks(time);
        lockStore = replicaSet == null ? null : new QueueLockStore(locks, metadata, writer);
        lockSweepNanos = time.monotonicNanos();
        subgroups = new SubgroupCoordinator(members, locks, store.offsets(), time);
        PullConnections pullers = new PullConnections();
        resetFences = new ResetFences(store.offsets(), members, pullers);
        retryRouter = new RetryRouter(store.delivery(), members, pullers);
        heldPops = new HeldPops(store.delivery(), traffic, heldPullLimit);
        validator = new SendValidator(topics, sizeLimit());
        transactions = new TransactionService(store.delivery(), producers);
        store.onVisible(this::onVisible);
    }

    /** For the settings that can change at run time. */
    public TopicRegistry topics() {
        return topics;
    }

    /** For the settings that can change at run time. */
    public GroupRegistry groups() {
        return groups;
    }

    /** For changes of the broker's own, which must not overlap with those of clients. */
    public MetadataWriter writer() {
        return writer;
    }

    public MessageSizeLimit sizeLimit() {
        return new MessageSizeLimit(config.maxMessageBytes());
    }

    public LocalRoutes routes() {
        return new LocalRoutes(topics, store.metadata(), () -> writer.submit(store.replica()::catchUp));
    }

    public HealthCheck health() {
        return new HealthCheck(store.monitor(), replicaSet);
    }

    public Shard newShard(EventLoop loop) {
        // Clients take a flush timeout to mean "stored", which a replica set cannot promise. Its sends fail instead,
        // when it loses its majority.
        Duration flushTimeout = replicaSet == null ? config.syncFlushTimeout() : Duration.ofDays(1);
        SendBatch batch =
                new SendBatch(loop, store.appender(), store.delivery().newDuplicateCheck(), flushTimeout, traffic);
        DeliverySwitches switches = config.delivery();
        DeferralRules deferrals = new DeferralRules(
                config.store().delivery(),
                switches.timers(),
                switches.maxDelay(),
                switches.transactions(),
                Time.SYSTEM);
        SpecialSends special = new SpecialSends(
                topics,
                batch,
                deferrals,
                queuedSends,
                store.delivery(),
                locks,
                producers,
                BuiltInTopics.replyTopicOf(config.clusterName()));
        LongPolling polling =
                new LongPolling(loop, store.reader(), store.delivery(), topics, resetFences, traffic, heldPullLimit);
        pollingOfLoops.add(polling);
        MessageFilters filters = new MessageFilters(switches.sqlFilters());
        return new Shard(
                batch,
                new SendService(topics, validator, batch, special),
                new PullService(topics, groups, members, subgroups, polling, filters, resetFences, retryRouter),
                new PopService(topics, groups, members, filters, retryRouter, heldPops));
    }

    /** Builds the services, and starts to sample rates. Call it once, after the store has started. */
    public CoreServices start(
            ClusterDirectory cluster, RuntimeSettings settings, ListenerInfo listeners, SecurityChecks securityChecks) {
        MetadataStore metadata = store.metadata();
        MessageReader reader = store.reader();
        DeliveryService delivery = store.delivery();
        OffsetResetter resetter =
                new OffsetResetter(metadata, reader, delivery, topics, groups, members, resetFences, this::onVisible);
        AdminWiring admin = new AdminWiring(store, topics, groups, members, traffic, replicaSet, adminExecutor, time);
        Doctor doctor = admin.newDoctor(config, listeners, securityChecks, cluster);
        ConsoleSender sender = new ConsoleSender(topics, validator, queuedSends, delivery);
        KeyQueueReduction keys = new KeyQueueReduction(reader, store.offsets(), config.brokerName());
        return new CoreServices(
                new TopicService(
                        topics, metadata, writer, quota, keys, store.monitor().retention()),
                new KeyQueueService(topics, metadata, writer, cluster),
                new GroupService(groups, members, topics, metadata, writer),
                new MembershipService(topics, groups, members, producers, locks, lockStore),
                new AssignmentService(
                        topics,
                        groups,
                        members,
                        metadata,
                        writer,
                        cluster,
                        config.delivery().popByDefault()),
                new ClientService(members, producers, reader),
                new QueueOffsetService(reader),
                new ConsumerOffsetService(reader, topics, groups, members, subgroups, resetFences, resetter),
                new AckService(topics, reader, delivery, heldPops),
                new RetryService(groups, reader, delivery),
                new RecallService(topics, delivery, config.delivery().recall()),
                transactions,
                new QueryService(reader),
                new KeyValueService(metadata, writer),
                admin.newAdminService(admin.identityOf(config, listeners), doctor, settings, cluster, resetter, sender),
                admin.newStatusService(settings),
                admin.newProgressService(),
                admin.newMetricsService());
    }

    /** Restores what the previous leader had promised to clients. A single broker has nothing to restore. */
    public void becomeLeader() {
        if (lockStore != null) {
            lockStore.restore();
        }
    }

    private void onVisible(String topic, int queueId) {
        for (LongPolling polling : pollingOfLoops) {
            polling.onVisible(topic, queueId);
        }
        heldPops.onVisible(topic, queueId);
        retryRouter.onVisible(topic);
    }

    /** Removes silent members and expired locks. Each event loop that has connections calls it once a second. */
    public void expireIdleState() {
        members.expire();
        subgroups.sweep();
        resetFences.sweep();
        long nowNanos = time.monotonicNanos();
        if (lockStore != null
                && replicaSet != null
                && replicaSet.isLeader()
                && nowNanos - lockSweepNanos >= LOCK_SWEEP_NANOS) {
            lockSweepNanos = nowNanos;
            lockStore.sweep();
        }
    }

    /** Stops the core's threads. The store stays open. */
    @Override
    public void close() {
        try (writer) {
            adminExecutor.close();
        }
    }
}
