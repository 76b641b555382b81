package io.keelmq.client;

import io.keelmq.client.internal.connection.ConnectionPool;
import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.connection.SecuritySettings;
import io.keelmq.client.internal.consume.AssignmentSource;
import io.keelmq.client.internal.consume.BrokerOffsetStore;
import io.keelmq.client.internal.consume.ConsumerCoordinator;
import io.keelmq.client.internal.consume.ConsumerRoutes;
import io.keelmq.client.internal.consume.ConsumerSettings;
import io.keelmq.client.internal.consume.FilterValidator;
import io.keelmq.client.internal.consume.GroupMembership;
import io.keelmq.client.internal.consume.LocalOffsetStore;
import io.keelmq.client.internal.consume.ManualAssignment;
import io.keelmq.client.internal.consume.MessageFilter;
import io.keelmq.client.internal.consume.OffsetStore;
import io.keelmq.client.internal.consume.QueueLockMode;
import io.keelmq.client.internal.consume.StartOffsets;
import io.keelmq.client.internal.pull.OffsetClient;
import io.keelmq.client.internal.push.HandlerSettings;
import io.keelmq.client.internal.push.HandlerThreads;
import io.keelmq.client.internal.push.RetryHandler;
import io.keelmq.client.internal.route.BrokerAddressCache;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.FailoverDetector;
import io.keelmq.client.internal.route.NameServiceClient;
import io.keelmq.common.internal.net.Address;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds one producer, consumer or admin client from its parts. It is the only class that knows the whole object graph;
 * every other class receives just the parts that it uses. The client that it builds owns the connections.
 */
final class ClientFactory {
    /** How many failed batches of one queue may wait for a retry, in addition to the running ones. */
    private static final int MAX_FAILED_BATCHES = 256;

    /** Mostly random, because containers share host names and process ids. */
    private final String clientId =
            "keelmq-" + ProcessHandle.current().pid() + "@" + HexFormat.of().toHexDigits(new SecureRandom().nextLong());

    private final ConnectionPool connections;
    private final NameServiceClient nameService;
    private final BrokerClient brokers;

    /** Opens no connection yet. The timeout applies to each request; a long poll gets its wait time on top. */
    ClientFactory(List<Address> nameServers, Duration timeout, SecuritySettings security, int maxInflatedBytes) {
        try {
            connections = new ConnectionPool(security);
        } catch (UncheckedIOException e) {
            throw new KeelException(String.valueOf(e.getMessage()), false, e.getCause());
        }
        BrokerAddressCache addresses = new BrokerAddressCache(connections);
        nameService = new NameServiceClient(connections, nameServers, timeout, addresses);
        FailoverDetector failoverDetector = new FailoverDetector(connections, nameService);
        if (nameServers.size() > 1) { // the clients of a replica set list the name service of every node
            failoverDetector.monitorStalledConnections();
        }
        brokers = new BrokerClient(connections, timeout, maxInflatedBytes, addresses, failoverDetector::requestRefresh);
    }

    DefaultAdmin admin() {
        return new DefaultAdmin(nameService, brokers, new DefaultQueueClient(connections, nameService, brokers));
    }

    DefaultProducer producer(ProducerSettings settings) {
        return new DefaultProducer(connections, nameService, brokers, clientId, settings);
    }

    DefaultPushConsumer pushConsumer(
            ConsumerSettings settings, HandlerSettings handlerSettings, @Nullable Path offsetFile) {
        try {
            OffsetStore offsets = handlerSettings.broadcast()
                    ? new LocalOffsetStore(offsetFile, settings.filters().keySet())
                    : new BrokerOffsetStore(brokers, settings.group());
            QueueLockMode locking = handlerSettings.broadcast()
                    ? QueueLockMode.NONE
                    : handlerSettings.ordered() ? QueueLockMode.ORDER : QueueLockMode.HAND_OVER;
            int maxBatches = handlerSettings.ordered() ? 1 : handlerSettings.concurrency() + MAX_FAILED_BATCHES;
            ConsumerCoordinator coordinator =
                    coordinator(settings, offsets, new ConsumerCoordinator.Mode(locking, maxBatches, true));
            NetworkThread thread = connections.thread();
            RetryHandler retries =
                    new RetryHandler(brokers, thread, coordinator.buffers(), settings.group(), handlerSettings);
            HandlerThreads workers =
                    new HandlerThreads(coordinator.buffers(), retries, thread, handlerSettings, settings.group());
            return DefaultPushConsumer.start(
                    coordinator, membership(coordinator, settings, true, handlerSettings.broadcast()), workers);
        } catch (IOException e) {
            throw closeAfter(e);
        }
    }

    DefaultPullConsumer pullConsumer(ConsumerSettings settings, boolean autoCommit, int maxPollMessages) {
        boolean subscribes = !settings.filters().isEmpty();
        ConsumerCoordinator coordinator = coordinator(
                settings,
                new BrokerOffsetStore(brokers, settings.group()),
                new ConsumerCoordinator.Mode(
                        subscribes ? QueueLockMode.HAND_OVER : QueueLockMode.NONE, Integer.MAX_VALUE, autoCommit));
        AssignmentSource assignmentSource = subscribes
                ? membership(coordinator, settings, false, false)
                : new ManualAssignment(coordinator.routes());
        ApiExceptions.run(() -> coordinator.start(assignmentSource, true, () -> {}));
        return new DefaultPullConsumer(
                coordinator,
                assignmentSource,
                nameService,
                new OffsetClient(brokers),
                filterValidator(settings.group()),
                autoCommit,
                maxPollMessages);
    }

    DefaultPopConsumer popConsumer(String group, String topic, MessageFilter filter, Instant start) {
        ConsumerRoutes routes = new ConsumerRoutes(
                nameService, new StartOffsets(new OffsetClient(brokers), new BrokerOffsetStore(brokers, group), start));
        try {
            filterValidator(group).validate(topic, filter);
            return DefaultPopConsumer.start(connections, brokers, routes, group, filter.toSubscription(topic, 0));
        } catch (IOException e) {
            throw closeAfter(e);
        }
    }

    private ConsumerCoordinator coordinator(
            ConsumerSettings settings, OffsetStore offsets, ConsumerCoordinator.Mode mode) {
        return new ConsumerCoordinator(connections, nameService, brokers, clientId, settings, offsets, mode);
    }

    private GroupMembership membership(
            ConsumerCoordinator coordinator, ConsumerSettings settings, boolean push, boolean broadcast) {
        GroupMembership membership = new GroupMembership(
                nameService,
                brokers,
                clientId,
                settings,
                coordinator.routes(),
                push,
                broadcast,
                coordinator::requestRebalance,
                coordinator.buffers()::forcePull);
        connections.listen(membership);
        return membership;
    }

    private FilterValidator filterValidator(String group) {
        return new FilterValidator(nameService, brokers, clientId, group);
    }

    private KeelException closeAfter(IOException failure) {
        connections.close();
        return ApiExceptions.toKeelException(failure);
    }
}
