package io.keelmq.broker.internal;

import io.keelmq.broker.internal.filter.Filters;
import io.keelmq.broker.internal.groups.GroupHandlers;
import io.keelmq.broker.internal.groups.Groups;
import io.keelmq.broker.internal.groups.LockRecords;
import io.keelmq.broker.internal.groups.MemberHandlers;
import io.keelmq.broker.internal.groups.Members;
import io.keelmq.broker.internal.groups.Producers;
import io.keelmq.broker.internal.groups.Pullers;
import io.keelmq.broker.internal.groups.QueueLocks;
import io.keelmq.broker.internal.groups.SharedQueues;
import io.keelmq.broker.internal.metadata.MetadataWriter;
import io.keelmq.broker.internal.metadata.Quota;
import io.keelmq.broker.internal.nameservice.Cluster;
import io.keelmq.broker.internal.nameservice.Directions;
import io.keelmq.broker.internal.nameservice.KeyQueuesHandler;
import io.keelmq.broker.internal.nameservice.KeyValues;
import io.keelmq.broker.internal.nameservice.NameServers;
import io.keelmq.broker.internal.nameservice.NameService;
import io.keelmq.broker.internal.nameservice.Registry;
import io.keelmq.broker.internal.nameservice.RegistryHandlers;
import io.keelmq.broker.internal.network.Allowance;
import io.keelmq.broker.internal.network.Gate;
import io.keelmq.broker.internal.network.Loop;
import io.keelmq.broker.internal.network.Routes;
import io.keelmq.broker.internal.offsets.OffsetHandlers;
import io.keelmq.broker.internal.offsets.ResetHandler;
import io.keelmq.broker.internal.offsets.Resets;
import io.keelmq.broker.internal.pop.AckHandlers;
import io.keelmq.broker.internal.pop.AssignmentHandlers;
import io.keelmq.broker.internal.pop.PopHandler;
import io.keelmq.broker.internal.pop.WaitingPops;
import io.keelmq.broker.internal.pull.LongPolling;
import io.keelmq.broker.internal.pull.PullHandler;
import io.keelmq.broker.internal.query.QueryHandlers;
import io.keelmq.broker.internal.retry.RetryHandlers;
import io.keelmq.broker.internal.retry.RetryRouter;
import io.keelmq.broker.internal.send.Replies;
import io.keelmq.broker.internal.send.SendBatch;
import io.keelmq.broker.internal.send.SendHandler;
import io.keelmq.broker.internal.send.SlowSends;
import io.keelmq.broker.internal.send.SpecialSends;
import io.keelmq.broker.internal.send.WaitingRules;
import io.keelmq.broker.internal.stats.Traffic;
import io.keelmq.broker.internal.timer.RecallHandler;
import io.keelmq.broker.internal.topics.BuiltInTopics;
import io.keelmq.broker.internal.topics.KeyQueueReduction;
import io.keelmq.broker.internal.topics.TopicHandlers;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.broker.internal.transaction.TransactionHandlers;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Host;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.request.BrokerIdentity;
import io.keelmq.replication.internal.ReplicaSet;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.metadata.MetadataStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Puts the features together, and says which request goes to which. */
final class Services {
    private static final long SWEEP_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final BrokerConfig config;
    private final MessageStore store;
    private final Host storeHost;
    private final Topics topics;
    private final Groups groups;
    private final Members members;
    private final TopicHandlers topicHandlers;
    private final GroupHandlers groupHandlers;
    private final MemberHandlers memberHandlers;
    private final OffsetHandlers offsetHandlers;
    private final Traffic traffic = new Traffic();
    private final KeyValues keyValues;
    private final KeyQueuesHandler keyQueues;
    private final Resets resets;
    private final RetryRouter retryRouter;
    private final ResetHandler resetHandler;
    private final QueryHandlers queryHandlers;
    private final NameService nameService;
    private final Registry registry;
    private final RegistryHandlers registryHandlers;
    private final Cluster cluster;
    private final QueueLocks locks;
    private final SharedQueues sharedQueues;
    private final Producers producers;
    private final WaitingRules waitingRules;
    private final SlowSends slowSends;
    private final RetryHandlers retryHandlers;
    private final RecallHandler recallHandler;
    private final TransactionHandlers transactionHandlers;
    private final AssignmentHandlers assignmentHandlers;
    private final AckHandlers ackHandlers;
    private final WaitingPops waitingPops;
    private final Replies replies;
    private final Allowance holds;
    private final Directions directions;
    private final @Nullable ReplicaSet group;
    private final @Nullable LockRecords lockRecords;
    private final Time time;
    private volatile long sweepNanos;
    private final List<LongPolling> pollingOfLoops = new CopyOnWriteArrayList<>();

    Services(Front front, MessageStore store, MetadataWriter writer, @Nullable ReplicaSet group) {
        this.group = group;
        time = front.time();
        config = front.config();

        this.store = store;
        storeHost = config.listeners().storeHost();
        MetadataStore metadata = store.metadata();
        Limits limits = config.limits();
        Quota quota = new Quota(
                metadata,
                store.offsets(),
                limits.maxTopics(),
                limits.maxQueues(),
                limits.maxGroups(),
                limits.maxOffsets());
        holds = limits.newHolds();
        Allowance subscriptions = limits.newSubscriptions();
        BuiltInTopics builtIn = new BuiltInTopics(
                config.clusterName(),
                config.brokerName(),
                config.autoCreateTopics(),
                config.defaultTopicQueues(),
                config.delivery().traceTopic());
        topics = new Topics(metadata, writer, builtIn, config.autoCreateTopics(), config.brokerPermission(), quota);
        groups = new Groups(metadata, writer, time, config.autoCreateGroups(), quota);
        members = new Members(time, groups::notifiesMembers, subscriptions);
        Pullers pullers = new Pullers();
        resets = new Resets(store.offsets(), members, pullers);
        retryRouter = new RetryRouter(store.delivery(), members, pullers);
        topicHandlers = new TopicHandlers(
                topics,
                metadata,
                writer,
                quota,
                new KeyQueueReduction(store.reader(), store.offsets(), config.brokerName()),
                store.monitor().retention(),
                time.epochMillis());
        groupHandlers = new GroupHandlers(groups, topics, metadata, writer, members::forgetReads, time.epochMillis());
        locks = new QueueLocks(time);
        sharedQueues = new SharedQueues(members, locks, store.offsets(), time);
        producers = new Producers(subscriptions);
        lockRecords = group == null ? null : new LockRecords(locks, metadata, writer);
        sweepNanos = time.monotonicNanos();
        memberHandlers = new MemberHandlers(groups, members, locks, lockRecords, producers);
        offsetHandlers = new OffsetHandlers(store.reader(), sharedQueues, members, topics, groups, resets);
        resetHandler = new ResetHandler(
                metadata,
                store.reader(),
                store.delivery(),
                topics,
                groups,
                resets,
                this::onVisible,
                members::announceReset,
                config.brokerName());
        queryHandlers = new QueryHandlers(store.reader());
        BrokerIdentity own = new BrokerIdentity(
                config.clusterName(),
                config.brokerName(),
                BrokerData.MASTER,
                config.listeners().advertised().toString());
        registry = front.registry();
        directions =
                new Directions(config.listeners().addresses(), group, () -> writer.submit(store.replica()::catchUp));
        keyValues = new KeyValues(metadata, writer, directions, NameServers.Trust.ofPeers(config.group()));
        keyQueues = new KeyQueuesHandler(topics, metadata, writer, registry, config.brokerName());
        nameService = new NameService(topics, registry, own, directions, keyValues);
        registryHandlers = new RegistryHandlers(registry, own, directions);
        cluster = new Cluster(own, directions, registry, config.nameServers(), topics);

        DeliveryService delivery = store.delivery();
        DeliverySwitches switches = config.delivery();
        waitingRules = new WaitingRules(
                config.store().delivery(),
                switches.timers(),
                switches.maxDelay(),
                switches.transactions(),
                config.brokerName(),
                Time.SYSTEM);
        slowSends = new SlowSends(delivery, storeHost, traffic);
        replies = new Replies(producers, BuiltInTopics.replyTopicOf(config.clusterName()), storeHost, time);
        retryHandlers = new RetryHandlers(groups, store.reader(), delivery);
        recallHandler = new RecallHandler(topics, delivery, config.brokerName(), switches.recall());
        transactionHandlers = new TransactionHandlers(delivery, producers, config.brokerName());
        delivery.setProducers(transactionHandlers::askerOf);
        assignmentHandlers =
                new AssignmentHandlers(topics, members, metadata, writer, cluster, switches.popByDefault());
        waitingPops = new WaitingPops(delivery, config.brokerName(), traffic, holds);
        ackHandlers = new AckHandlers(topics, store.reader(), delivery, waitingPops);
    }

    /** Sends and pulls keep state on each event loop, so each has a table of its own. Every port serves all of it. */
    Routes routesFor(Loop loop, Gate gate) {
        // Clients take "flush timed out" for stored, which a group cannot promise. Its sends fail when it loses its
        // majority.
        Duration forceTimeout = group == null ? config.syncFlushTimeout() : Duration.ofDays(1);
        SendBatch batch = new SendBatch(loop, store.appender(), storeHost, forceTimeout, traffic);
        SpecialSends special =
                new SpecialSends(topics, batch, waitingRules, slowSends, replies, locks, store.delivery());
        SendHandler sends = new SendHandler(topics, batch, special, config.clusterName(), config.maxMessageBytes());
        LongPolling polling = new LongPolling(loop, store.reader(), store.delivery(), topics, resets, traffic, holds);
        pollingOfLoops.add(polling);
        Filters filters = new Filters(config.delivery().sqlFilters());
        PullHandler pulls =
                new PullHandler(topics, groups, members, sharedQueues, polling, filters, resets, retryRouter);
        PopHandler pops = new PopHandler(topics, groups, members, filters, retryRouter, waitingPops);
        return new Routes(
                        gate,
                        sends,
                        config.maxMessageBytes(),
                        RequestCode.SEND,
                        RequestCode.SEND_BATCH,
                        RequestCode.SEND_LONG_NAMES,
                        RequestCode.SEND_REPLY,
                        RequestCode.SEND_REPLY_LONG_NAMES)
                .add(RequestCode.PULL, pulls::pull)
                .add(RequestCode.LITE_PULL, pulls::pull)
                .add(RequestCode.CHECK_SUBSCRIPTION, pulls::checkSubscription)
                .add(RequestCode.QUERY_BY_KEY, queryHandlers::byKey)
                .add(RequestCode.VIEW_MESSAGE, queryHandlers::byPosition)
                .add(RequestCode.QUERY_OFFSET, offsetHandlers::committed)
                .add(RequestCode.COMMIT_OFFSET, offsetHandlers::commit)
                .add(RequestCode.RESET_OFFSETS, resetHandler::reset)
                .add(RequestCode.OFFSET_AT_TIME, offsetHandlers::atTime)
                .add(RequestCode.MAX_OFFSET, offsetHandlers::max)
                .add(RequestCode.MIN_OFFSET, offsetHandlers::min)
                .add(RequestCode.EARLIEST_STORE_TIME, offsetHandlers::earliestStoreTime)
                .add(RequestCode.HEARTBEAT, memberHandlers::heartbeat)
                .add(RequestCode.UNREGISTER, memberHandlers::unregister)
                .add(RequestCode.GROUP_MEMBERS, memberHandlers::list)
                .add(RequestCode.LOCK_QUEUES, memberHandlers::lock)
                .add(RequestCode.UNLOCK_QUEUES, memberHandlers::unlock)
                .add(RequestCode.PUT_TOPIC, topicHandlers::put)
                .add(RequestCode.DELETE_TOPIC, topicHandlers::delete)
                .add(RequestCode.PURGE_TOPIC, topicHandlers::purge)
                .add(RequestCode.TOPIC_CONFIG, topicHandlers::config)
                .add(RequestCode.ALL_TOPICS, topicHandlers::all)
                .add(RequestCode.PUT_GROUP, groupHandlers::put)
                .add(RequestCode.DELETE_GROUP, groupHandlers::delete)
                .add(RequestCode.GROUP_CONFIG, groupHandlers::config)
                .add(RequestCode.GROUP_FORBIDDEN, groupHandlers::ban)
                .add(RequestCode.ALL_GROUPS, groupHandlers::all)
                .add(RequestCode.ROUTE, directions.whenUpToDate(nameService::route))
                .add(RequestCode.CLUSTER_INFO, directions.whenUpToDate(nameService::cluster))
                .add(RequestCode.TOPIC_NAMES, directions.whenUpToDate(nameService::topicNames))
                .add(RequestCode.TOPICS_OF_CLUSTER, directions.whenUpToDate(nameService::topicsOfCluster))
                .add(RequestCode.SYSTEM_TOPICS, directions.whenUpToDate(nameService::systemTopics))
                .add(RequestCode.SYSTEM_TOPICS_OF_BROKER, nameService::systemTopics)
                .add(RequestCode.PUT_KV_CONFIG, directions.whenUpToDate(keyValues::put))
                .add(RequestCode.GET_KV_CONFIG, directions.whenUpToDate(keyValues::get))
                .add(RequestCode.DELETE_KV_CONFIG, directions.whenUpToDate(keyValues::delete))
                .add(RequestCode.KEY_QUEUES, keyQueues::handle)
                .add(RequestCode.DELETE_ROUTE, registryHandlers::deleteRoute)
                .add(RequestCode.REGISTER_BROKER, registryHandlers::register)
                .add(RequestCode.UNREGISTER_BROKER, registryHandlers::unregister)
                .add(RequestCode.BROKER_HEARTBEAT, registryHandlers::heartbeat)
                .add(RequestCode.COMPARE_VERSION, registryHandlers::compareVersion)
                .add(RequestCode.REPLICAS_OF_BROKER, registryHandlers::replicas)
                .add(RequestCode.WIPE_WRITE_PERMISSION, registryHandlers::closeToWrites)
                .add(RequestCode.ADD_WRITE_PERMISSION, registryHandlers::openToWrites)
                .add(RequestCode.SEND_BACK, retryHandlers::sendBack)
                .add(RequestCode.RECALL, recallHandler::recall)
                .add(RequestCode.END_TRANSACTION, transactionHandlers::end)
                .add(RequestCode.OPEN_TRANSACTIONS, transactionHandlers::list)
                .add(RequestCode.DECIDE_TRANSACTION, transactionHandlers::decide)
                .add(RequestCode.SET_REQUEST_MODE, assignmentHandlers::setMode)
                .add(RequestCode.ASSIGNMENT, assignmentHandlers::assign)
                .add(RequestCode.POP, pops::pop)
                .add(RequestCode.ACK, ackHandlers::ack)
                .add(RequestCode.BATCH_ACK, ackHandlers::batchAck)
                .add(RequestCode.CHANGE_INVISIBLE_TIME, ackHandlers::changeInvisibleTime);
    }

    OperatorServices.Parts forOperators() {
        return new OperatorServices.Parts(topics, groups, members, producers, resetHandler, traffic, cluster, group);
    }

    void lead(long term) {
        if (lockRecords != null) {
            lockRecords.restore();
        }
        cluster.start(term);
    }

    Cluster cluster() {
        return cluster;
    }

    void onVisible(String topic, int queueId) {
        for (LongPolling polling : pollingOfLoops) {
            polling.onVisible(topic, queueId);
        }
        waitingPops.onVisible(topic, queueId);
        retryRouter.onVisible(topic);
    }

    void housekeeping() {
        members.expire();
        sharedQueues.sweep();
        resets.sweep();
        registry.expire();
        if (lockRecords != null
                && group != null
                && group.isLeader()
                && time.monotonicNanos() - sweepNanos >= SWEEP_NANOS) {
            sweepNanos = time.monotonicNanos();
            lockRecords.sweep();
        }
    }
}
