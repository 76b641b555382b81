package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.admin.GroupAdmin;
import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.ServerListener;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.NameServiceClient;
import io.keelmq.client.internal.route.QueueKey;
import io.keelmq.client.internal.route.Route;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.common.internal.net.Address;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.ConsumerGroupRequest;
import io.keelmq.protocol.internal.request.UnregisterRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a consumer in its group with heartbeats, and computes its share of the queues. It allocates queues as
 * RocketMQ's clients do, so that both kinds of client can be in one group.
 */
public final class GroupMembership implements AssignmentSource, ServerListener {
    private static final long HEARTBEAT_NANOS = TimeUnit.SECONDS.toNanos(25);

    /**
     * After a broker restart, the first member to reconnect waits this long, so that it does not take all the queues
     * from the others.
     */
    private static final long REJOIN_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final NameServiceClient nameService;
    private final BrokerClient brokerClient;
    private final String clientId;
    private final String group;
    private final Map<String, MessageFilter> filters;
    private final ConsumerRoutes routes;
    private final boolean broadcast;
    private final @Nullable String retryTopic;
    private final Heartbeat heartbeat;
    private final Runnable onMembersChanged;
    private final Runnable onOffsetReset;

    /** For each broker, when it last received a heartbeat on the current connection. */
    private final Map<Address, Long> lastHeartbeatNanos = new ConcurrentHashMap<>();

    private volatile boolean disconnected;
    private long rejoinedNanos = System.nanoTime() - REJOIN_NANOS;
    private Set<BrokerEndpoint> brokers = Set.of();
    private Map<QueueKey, AssignedQueue> assignment = Map.of();
    private boolean filtersValidated;
    private boolean stable;

    public GroupMembership(
            NameServiceClient nameService,
            BrokerClient brokerClient,
            String clientId,
            ConsumerSettings settings,
            ConsumerRoutes routes,
            boolean push,
            boolean broadcast,
            Runnable onMembersChanged,
            Runnable onOffsetReset) {
        this.onOffsetReset = onOffsetReset;
        this.nameService = nameService;
        this.brokerClient = brokerClient;
        this.clientId = clientId;
        this.routes = routes;
        this.broadcast = broadcast;
        this.onMembersChanged = onMembersChanged;
        group = settings.group();
        filters = settings.filters();
        retryTopic = push && !broadcast && !filters.containsKey(Names.RETRY_PREFIX + group)
                ? Names.RETRY_PREFIX + group
                : null;
        long version = System.currentTimeMillis();
        List<Subscription> subscriptions = new ArrayList<>();
        filters.forEach((topic, filter) -> subscriptions.add(filter.toSubscription(topic, version)));
        if (retryTopic != null) {
            subscriptions.add(MessageFilter.ALL.toSubscription(retryTopic, version));
        }
        heartbeat = new Heartbeat(
                clientId, List.of(), List.of(new Heartbeat.ConsumerData(group, push, broadcast, subscriptions)));
    }

    @Override
    public Map<QueueKey, AssignedQueue> computeAssignment() throws IOException {
        stable = true;
        if (!filtersValidated) {
            for (Map.Entry<String, MessageFilter> filter : filters.entrySet()) {
                new FilterValidator(nameService, brokerClient, clientId, group)
                        .validate(filter.getKey(), filter.getValue());
            }
            filtersValidated = true;
        }
        Map<String, Optional<Route>> found = new TreeMap<>();
        try {
            for (String topic : filters.keySet()) {
                found.put(topic, routes.lookUp(topic));
            }
        } catch (IOException e) {
            sendHeartbeats(brokers); // the brokers may be up although the name service is down
            throw e;
        }
        Set<BrokerEndpoint> holders = new LinkedHashSet<>();
        found.values().forEach(route -> route.ifPresent(known -> holders.addAll(known.brokers())));
        sendHeartbeats(holders.isEmpty() ? nameService.brokers() : holders);
        if (retryTopic != null) { // the heartbeat has created the retry topic
            Optional<Route> retries = nameService.route(retryTopic);
            found.put(retryTopic, retries);
            retries.ifPresent(route -> holders.addAll(route.brokers()));
            sendHeartbeats(holders);
        } else if (!broadcast) { // also reads the messages that the group left unacknowledged while it used POP
            for (String topic : filters.keySet()) {
                String popRetries = Names.popRetryTopic(group, topic);
                nameService.route(popRetries).ifPresent(route -> found.put(popRetries, Optional.of(route)));
            }
        }
        brokers = holders;
        if (disconnected) {
            disconnected = false;
            rejoinedNanos = System.nanoTime();
        }
        if (System.nanoTime() - rejoinedNanos < REJOIN_NANOS) {
            stable = false;
        } else {
            assignment = allocate(found);
        }
        return assignment;
    }

    /** Throws only if the heartbeat failed on every broker. */
    private void sendHeartbeats(Collection<BrokerEndpoint> targets) throws IOException {
        Map<BrokerEndpoint, CompletableFuture<Frame>> responses = new HashMap<>();
        long nowNanos = System.nanoTime();
        for (BrokerEndpoint broker : targets) {
            if (nowNanos - lastHeartbeatNanos.getOrDefault(broker.address(), nowNanos - HEARTBEAT_NANOS)
                    >= HEARTBEAT_NANOS) {
                responses.put(broker, brokerClient.call(broker, heartbeat.encode(), response -> {
                    BrokerClient.requireSuccess("join group " + group, response);
                    lastHeartbeatNanos.put(
                            broker.address(), nowNanos); // on the network thread, so that no disconnect can intervene
                    return response;
                }));
            }
        }
        int failures = 0;
        for (CompletableFuture<Frame> response : responses.values()) {
            try {
                Futures.await(response);
            } catch (ClientException e) {
                stable = false;
                if (++failures == targets.size()) {
                    throw e;
                }
            }
        }
    }

    private Map<QueueKey, AssignedQueue> allocate(Map<String, Optional<Route>> found) throws IOException {
        Map<QueueKey, AssignedQueue> mine = new LinkedHashMap<>();
        Map<BrokerEndpoint, List<String>> membersAt = new HashMap<>();
        for (Map.Entry<String, Optional<Route>> entry : found.entrySet()) {
            String topic = entry.getKey();
            Route route = entry.getValue().orElse(null);
            List<String> members = route == null ? null : broadcast ? List.of(clientId) : membersOf(route, membersAt);
            if (route == null || members == null) {
                stable = false;
                assignment.entrySet().stream()
                        .filter(old -> old.getKey().topic().equals(topic))
                        .forEach(old -> mine.put(old.getKey(), old.getValue()));
                continue;
            }
            for (TopicQueue queue : allocateAveragely(route.readable(), members.indexOf(clientId), members.size())) {
                mine.put(
                        queue.key(),
                        new AssignedQueue(queue, filters.getOrDefault(topic, MessageFilter.ALL), members.size() > 1));
            }
        }
        return mine;
    }

    /** Returns null if no broker of the route has received a heartbeat. */
    private @Nullable List<String> membersOf(Route route, Map<BrokerEndpoint, List<String>> known) throws IOException {
        BrokerEndpoint broker = route.brokers().stream()
                .filter(each -> lastHeartbeatNanos.containsKey(each.address()))
                .findFirst()
                .orElse(null);
        if (broker == null) {
            return null;
        }
        List<String> members =
                known.containsKey(broker) ? known.get(broker) : new GroupAdmin(brokerClient).members(broker, group);
        known.put(broker, members);
        if (!members.contains(clientId)) {
            lastHeartbeatNanos.remove(broker.address());
            throw new ClientException(broker.name() + " has not admitted this consumer to group " + group
                    + "; if the broker does not auto-create groups, create the group first");
        }
        return members;
    }

    /**
     * Splits the queues into contiguous ranges, as RocketMQ's default strategy does. The first members get one more if
     * there is a remainder.
     */
    static <T> List<T> allocateAveragely(List<T> queues, int member, int members) {
        int each = queues.size() / members;
        int rest = queues.size() % members;
        int from = member * each + Math.min(member, rest);
        return queues.subList(from, from + each + (member < rest ? 1 : 0));
    }

    @Override
    public boolean isStable() {
        return stable;
    }

    /**
     * Unregisters explicitly, so that the group has changed by the time that close returns. A disconnect is noticed
     * later.
     */
    @Override
    public void leave() {
        for (BrokerEndpoint broker : brokers) {
            if (lastHeartbeatNanos.containsKey(broker.address())) {
                brokerClient
                        .call(broker, new UnregisterRequest(clientId, group, null).encode(), Frame::code)
                        .exceptionally(failure -> 0)
                        .join();
            }
        }
    }

    @Override
    public @Nullable Frame onRequest(Address server, Frame request) {
        if (request.code() != RequestCode.MEMBERS_CHANGED) {
            return null;
        }
        (ConsumerGroupRequest.isResetNotice(request) ? onOffsetReset : onMembersChanged).run();
        return Frame.success();
    }

    @Override
    public void onDisconnect(Address server) {
        if (lastHeartbeatNanos.remove(server) != null) {
            disconnected = true;
            onMembersChanged.run();
        }
    }
}
