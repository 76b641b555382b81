package io.keelmq.client;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.ConnectionPool;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.consume.ConsumerRoutes;
import io.keelmq.client.internal.pop.AckAccumulator;
import io.keelmq.client.internal.produce.CallbackExecutor;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.Route;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.request.PopRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Implements {@link PopConsumer} by polling the topic's brokers in turn. It never polls two brokers at once, because
 * messages leased from the second would stay invisible with nobody to process them.
 */
final class DefaultPopConsumer implements PopConsumer {
    private static final int MAX_MESSAGES = 32;
    private static final long MAX_POLL_MILLIS = 15_000;

    /** With several brokers, only the last one of a round is long-polled, and for at most this long. */
    private static final long LAST_BROKER_POLL_MILLIS = 100;

    private static final long PAUSE_MILLIS = 250;
    private static final long ROUTE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final ConnectionPool connections;
    private final BrokerClient brokerClient;
    private final DefaultPoppedMessage.Context context;
    private final String group;
    private final Subscription subscription;
    private final Set<String> tags;
    private final ConsumerRoutes routes;
    private final AtomicInteger nextBroker = new AtomicInteger();
    private final CountDownLatch closed = new CountDownLatch(1);

    // Guarded by this.
    private List<BrokerEndpoint> brokers = List.of();
    private long routeExpiresNanos = System.nanoTime();

    private DefaultPopConsumer(
            ConnectionPool connections,
            BrokerClient brokerClient,
            ConsumerRoutes routes,
            String group,
            Subscription subscription) {
        this.connections = connections;
        this.brokerClient = brokerClient;
        this.routes = routes;
        this.group = group;
        this.subscription = subscription;
        context = new DefaultPoppedMessage.Context(
                brokerClient,
                new AckAccumulator(brokerClient, connections.thread()),
                new CallbackExecutor(),
                group,
                subscription.topic());
        tags = subscription.expressionType().equals(Subscription.SQL)
                ? Set.of()
                : Subscription.tagsOf(subscription.expression());
    }

    /** Looks up the route, which also stores the start position of a new group. */
    static DefaultPopConsumer start(
            ConnectionPool connections,
            BrokerClient brokerClient,
            ConsumerRoutes routes,
            String group,
            Subscription subscription)
            throws IOException {
        DefaultPopConsumer consumer = new DefaultPopConsumer(connections, brokerClient, routes, group, subscription);
        var unused = consumer.brokers();
        return consumer;
    }

    private synchronized List<BrokerEndpoint> brokers() throws IOException {
        if (brokers.isEmpty() || System.nanoTime() - routeExpiresNanos >= 0) {
            routeExpiresNanos = System.nanoTime() + ROUTE_NANOS; // keeps the old route if the name service is down
            brokers = routes.lookUp(subscription.topic()).map(Route::brokers).orElse(List.of());
        }
        return brokers;
    }

    private synchronized void invalidateRoute() {
        routeExpiresNanos = System.nanoTime();
    }

    @Override
    public List<PoppedMessage> receive(int maxMessages, Duration invisible, Duration wait) {
        if (closed.getCount() == 0) {
            throw new IllegalStateException("the consumer is closed");
        }
        int max = (int) Math.min(Preconditions.range("maxMessages", maxMessages, 1, Integer.MAX_VALUE), MAX_MESSAGES);
        long invisibleMillis =
                Preconditions.positive("an invisible time", invisible).toMillis();
        long endNanos =
                System.nanoTime() + Preconditions.notNegative("a wait", wait).toNanos();
        while (true) {
            ClientException failure = null;
            try {
                List<PoppedMessage> messages = popFromEachBroker(max, invisibleMillis, endNanos);
                if (!messages.isEmpty()) {
                    return messages;
                }
            } catch (IOException e) {
                failure = Futures.causeOf(e);
            }
            if (closed.getCount() == 0) {
                return List.of();
            }
            boolean over = millisUntil(endNanos) == 0;
            if (failure != null && (over || !failure.isTemporary())) {
                throw ApiExceptions.toKeelException(failure);
            }
            if (over) {
                return List.of();
            }
            if (failure != null) {
                pause(endNanos);
            }
        }
    }

    /** Polls each broker once. Throws if a broker rejects the request, or if no broker responds. */
    private List<PoppedMessage> popFromEachBroker(int max, long invisibleMillis, long endNanos) throws IOException {
        List<BrokerEndpoint> all = brokers();
        if (all.isEmpty()) {
            pause(endNanos);
        }
        int first = nextBroker.getAndIncrement();
        int failures = 0;
        for (int i = 0; i < all.size(); i++) {
            long limitMillis = all.size() == 1 ? MAX_POLL_MILLIS : i == all.size() - 1 ? LAST_BROKER_POLL_MILLIS : 0;
            long pollMillis = Math.min(limitMillis, millisUntil(endNanos));
            try {
                List<PoppedMessage> messages = pop(
                        all.get(Math.floorMod(first + i, all.size())),
                        new PopRequest(group, subscription, -1, max, invisibleMillis, pollMillis, true, false, ""));
                if (!messages.isEmpty()) {
                    return messages;
                }
            } catch (ClientException e) {
                invalidateRoute();
                if (!e.isTemporary() || ++failures == all.size()) {
                    throw e;
                }
            }
        }
        return List.of();
    }

    private List<PoppedMessage> pop(BrokerEndpoint broker, PopRequest request) throws IOException {
        String topic = subscription.topic();
        List<DefaultPoppedMessage> leased = Futures.await(brokerClient.call(
                broker,
                request.encode(System.currentTimeMillis()),
                Duration.ofMillis(request.pollMillis()),
                response -> {
                    if (response.code() == ResponseCode.POP_TIMEOUT || response.code() == ResponseCode.PULL_AT_END) {
                        return List.of();
                    }
                    return DefaultPoppedMessage.decode(
                            context, broker, BrokerClient.requireSuccess("pop " + topic, response));
                }));
        List<PoppedMessage> wanted = new ArrayList<>();
        for (DefaultPoppedMessage one : leased) {
            if (tags.isEmpty() || tags.contains(one.message().tag().orElse(""))) {
                wanted.add(one);
            } else { // the broker matched only the hash of the tag
                one.ack();
            }
        }
        return Collections.unmodifiableList(wanted);
    }

    private static long millisUntil(long endNanos) {
        return Math.max(0, TimeUnit.NANOSECONDS.toMillis(endNanos - System.nanoTime()));
    }

    private void pause(long endNanos) {
        try {
            var unused = closed.await(Math.min(PAUSE_MILLIS, millisUntil(endNanos)), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            throw ApiExceptions.interrupted("waiting for messages");
        }
    }

    @Override
    public void close() {
        closed.countDown();
        context.acks().close();
        connections.close();
        context.callbacks().close();
    }
}
