package io.keelmq.client;

import io.keelmq.client.internal.connection.Connections;
import io.keelmq.client.internal.connection.NetworkThread;
import io.keelmq.client.internal.connection.Protection;
import io.keelmq.client.internal.consume.Allocation;
import io.keelmq.client.internal.consume.Assigned;
import io.keelmq.client.internal.consume.ConsumerSettings;
import io.keelmq.client.internal.consume.Coordinator;
import io.keelmq.client.internal.consume.FilterValidator;
import io.keelmq.client.internal.consume.GroupOffsets;
import io.keelmq.client.internal.consume.LocalOffsets;
import io.keelmq.client.internal.consume.Locking;
import io.keelmq.client.internal.consume.Membership;
import io.keelmq.client.internal.consume.MessageFilter;
import io.keelmq.client.internal.consume.OffsetBook;
import io.keelmq.client.internal.consume.Routes;
import io.keelmq.client.internal.consume.StartOffsets;
import io.keelmq.client.internal.pull.Offsets;
import io.keelmq.client.internal.push.Handling;
import io.keelmq.client.internal.push.Retries;
import io.keelmq.client.internal.push.Workers;
import io.keelmq.client.internal.route.Brokers;
import io.keelmq.client.internal.route.MasterWatch;
import io.keelmq.client.internal.route.Masters;
import io.keelmq.client.internal.route.NameService;
import io.keelmq.protocol.internal.Address;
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

    private final Connections connections;
    private final NameService nameService;
    private final Brokers brokers;

    /** Opens no connection yet. The timeout applies to each request; a long poll gets its wait time on top. */
    ClientFactory(List<Address> nameServers, Duration timeout, Protection security, int maxInflatedBytes) {
        try {
            connections = new Connections(security);
        } catch (UncheckedIOException e) {
            throw new KeelException(String.valueOf(e.getMessage()), false, e.getCause());
        }
        Masters masters = new Masters(connections);
        nameService = new NameService(connections, nameServers, timeout, masters);
        MasterWatch failoverDetector = new MasterWatch(connections, nameService);
        if (nameServers.size() > 1) { // the clients of a replica set list the name service of every node
            failoverDetector.watchSilence();
        }
        brokers = new Brokers(connections, timeout, maxInflatedBytes, masters, failoverDetector::doubt);
    }

    AdminClient admin() {
        return new AdminClient(nameService, brokers, new DefaultQueueClient(connections, nameService, brokers));
    }

    BatchingProducer producer(ProducerSettings settings) {
        return new BatchingProducer(connections, nameService, brokers, clientId, settings);
    }

    HandlingConsumer pushConsumer(ConsumerSettings settings, Handling handling, @Nullable Path offsetFile) {
        try {
            OffsetBook offsets = handling.broadcast()
                    ? new LocalOffsets(offsetFile, settings.filters().keySet())
                    : new GroupOffsets(brokers, settings.group());
            Locking locking =
                    handling.broadcast() ? Locking.NONE : handling.ordered() ? Locking.ORDER : Locking.HAND_OVER;
            int maxBatches = handling.ordered() ? 1 : handling.concurrency() + MAX_FAILED_BATCHES;
            Coordinator coordinator = coordinator(settings, offsets, new Coordinator.Mode(locking, maxBatches, true));
            NetworkThread thread = connections.thread();
            Retries retries = new Retries(brokers, thread, coordinator.feeds(), settings.group(), handling);
            Workers workers = new Workers(coordinator.feeds(), retries, thread, handling, settings.group());
            return HandlingConsumer.start(
                    coordinator, membership(coordinator, settings, true, handling.broadcast()), workers);
        } catch (IOException e) {
            throw closeAfter(e);
        }
    }

    PollingConsumer pullConsumer(ConsumerSettings settings, boolean autoCommit, int maxPollMessages) {
        boolean subscribes = !settings.filters().isEmpty();
        Coordinator coordinator = coordinator(
                settings,
                new GroupOffsets(brokers, settings.group()),
                new Coordinator.Mode(subscribes ? Locking.HAND_OVER : Locking.NONE, Integer.MAX_VALUE, autoCommit));
        Allocation allocation =
                subscribes ? membership(coordinator, settings, false, false) : new Assigned(coordinator.routes());
        Failures.run(() -> coordinator.start(allocation, true, () -> {}));
        return new PollingConsumer(
                coordinator,
                allocation,
                nameService,
                new Offsets(brokers),
                filterValidator(settings.group()),
                autoCommit,
                maxPollMessages);
    }

    LeasingConsumer popConsumer(String group, String topic, MessageFilter filter, Instant start) {
        Routes routes = new Routes(
                nameService, new StartOffsets(new Offsets(brokers), new GroupOffsets(brokers, group), start));
        try {
            filterValidator(group).validate(topic, filter);
            return LeasingConsumer.start(connections, brokers, routes, group, filter.toSubscription(topic, 0));
        } catch (IOException e) {
            throw closeAfter(e);
        }
    }

    private Coordinator coordinator(ConsumerSettings settings, OffsetBook offsets, Coordinator.Mode mode) {
        return new Coordinator(connections, nameService, brokers, clientId, settings, offsets, mode);
    }

    private Membership membership(Coordinator coordinator, ConsumerSettings settings, boolean push, boolean broadcast) {
        Membership membership = new Membership(
                nameService,
                brokers,
                clientId,
                settings,
                coordinator.routes(),
                push,
                broadcast,
                coordinator::requestRebalance,
                coordinator.feeds()::probe);
        connections.listen(membership);
        return membership;
    }

    private FilterValidator filterValidator(String group) {
        return new FilterValidator(nameService, brokers, clientId, group);
    }

    private KeelException closeAfter(IOException failure) {
        connections.close();
        return Failures.forUsers(failure);
    }
}
