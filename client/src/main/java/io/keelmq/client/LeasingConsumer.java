package io.keelmq.client;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Connections;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.consume.Routes;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.Brokers;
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

/** Pops from a topic's brokers in turn. It never asks two at once: nobody would take what the second gives. */
final class LeasingConsumer implements PopConsumer {
    private static final int MAX_MESSAGES = 32;
    private static final long MAX_POLL_MILLIS = 15_000;

    /** With several brokers, how long one may keep the others waiting. */
    private static final long TURN_MILLIS = 100;

    private static final long PAUSE_MILLIS = 250;
    private static final long ROUTE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Connections connections;
    private final Brokers brokerClient;
    private final String group;
    private final Subscription subscription;
    private final Set<String> tags;
    private final Routes routes;
    private final AtomicInteger turn = new AtomicInteger();
    private final CountDownLatch closed = new CountDownLatch(1);

    // Guarded by this.
    private List<BrokerEndpoint> brokers = List.of();
    private long routeExpiresNanos = System.nanoTime();

    private LeasingConsumer(
            Connections connections, Brokers brokerClient, Routes routes, String group, Subscription subscription) {
        this.connections = connections;
        this.brokerClient = brokerClient;
        this.routes = routes;
        this.group = group;
        this.subscription = subscription;
        tags = subscription.expressionType().equals(Subscription.SQL)
                ? Set.of()
                : Subscription.tagsOf(subscription.expression());
    }

    /** Looks up the route, which also stores the start position of a new group. */
    static LeasingConsumer start(
            Connections connections, Brokers brokerClient, Routes routes, String group, Subscription subscription)
            throws IOException {
        LeasingConsumer consumer = new LeasingConsumer(connections, brokerClient, routes, group, subscription);
        var unused = consumer.brokers();
        return consumer;
    }

    private synchronized List<BrokerEndpoint> brokers() throws IOException {
        if (brokers.isEmpty() || System.nanoTime() - routeExpiresNanos >= 0) {
            routeExpiresNanos = System.nanoTime() + ROUTE_NANOS; // the old route serves while the name service is away
            brokers = routes.look(subscription.topic()).map(Route::brokers).orElse(List.of());
        }
        return brokers;
    }

    private synchronized void doubtRoute() {
        routeExpiresNanos = System.nanoTime();
    }

    @Override
    public List<PoppedMessage> receive(int maxMessages, Duration invisible, Duration wait) {
        if (closed.getCount() == 0) {
            throw new IllegalStateException("the consumer is closed");
        }
        int max = (int) Math.min(Checks.range("maxMessages", maxMessages, 1, Integer.MAX_VALUE), MAX_MESSAGES);
        long invisibleMillis = Checks.positive("an invisible time", invisible).toMillis();
        long endNanos = System.nanoTime() + Checks.notNegative("a wait", wait).toNanos();
        while (true) {
            ClientException trouble = null;
            try {
                List<PoppedMessage> messages = round(max, invisibleMillis, endNanos);
                if (!messages.isEmpty()) {
                    return messages;
                }
            } catch (IOException e) {
                trouble = Futures.causeOf(e);
            }
            if (closed.getCount() == 0) {
                return List.of();
            }
            boolean over = millisUntil(endNanos) == 0;
            if (trouble != null && (over || !trouble.isTemporary())) {
                throw Failures.forUsers(trouble);
            }
            if (over) {
                return List.of();
            }
            if (trouble != null) {
                pause(endNanos);
            }
        }
    }

    /** Asks each broker once. Throws if one refuses, or none answers. */
    private List<PoppedMessage> round(int max, long invisibleMillis, long endNanos) throws IOException {
        List<BrokerEndpoint> all = brokers();
        if (all.isEmpty()) {
            pause(endNanos);
        }
        int first = turn.getAndIncrement();
        int failures = 0;
        for (int i = 0; i < all.size(); i++) {
            long limitMillis = all.size() == 1 ? MAX_POLL_MILLIS : i == all.size() - 1 ? TURN_MILLIS : 0;
            long pollMillis = Math.min(limitMillis, millisUntil(endNanos));
            try {
                List<PoppedMessage> messages = pop(
                        all.get(Math.floorMod(first + i, all.size())),
                        new PopRequest(group, subscription, -1, max, invisibleMillis, pollMillis, true, false, ""));
                if (!messages.isEmpty()) {
                    return messages;
                }
            } catch (ClientException e) {
                doubtRoute();
                if (!e.isTemporary() || ++failures == all.size()) {
                    throw e;
                }
            }
        }
        return List.of();
    }

    private List<PoppedMessage> pop(BrokerEndpoint broker, PopRequest request) throws IOException {
        String topic = subscription.topic();
        List<LeasedMessage> leased = Futures.await(brokerClient.ask(
                broker, request.encode(System.currentTimeMillis()), Duration.ofMillis(request.pollMillis()), answer -> {
                    if (answer.code() == ResponseCode.POP_TIMEOUT || answer.code() == ResponseCode.PULL_AT_END) {
                        return List.of();
                    }
                    return LeasedMessage.decode(
                            brokerClient, broker, group, topic, Brokers.succeeded("pop " + topic, answer));
                }));
        List<PoppedMessage> wanted = new ArrayList<>();
        for (LeasedMessage one : leased) {
            if (tags.isEmpty() || tags.contains(one.message().tag().orElse(""))) {
                wanted.add(one);
            } else { // only the hash of its tag was the same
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
            throw Failures.interrupted("waiting for messages");
        }
    }

    @Override
    public void close() {
        closed.countDown();
        connections.close();
    }
}
