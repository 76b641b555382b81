package io.keelmq.remoting.internal.nameservice;

import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.core.internal.topics.LocalRoutes;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.body.BrokerRegistration;
import io.keelmq.protocol.internal.body.ClusterInfo;
import io.keelmq.protocol.internal.body.DataVersion;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.MalformedFrameException;
import io.keelmq.protocol.internal.request.BrokerIdentity;
import io.keelmq.protocol.internal.request.TopicRequest;
import java.io.EOFException;
import java.io.IOException;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this broker registered with one other name server, on its own thread. Closing the connection deregisters it.
 */
final class NameServerRegistrar implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NameServerRegistrar.class);
    private static final int WATCH_MILLIS = 50;
    private static final long RETRY_MILLIS = 1000;
    private static final long HEARTBEAT_TIMEOUT_MILLIS = 10_000;
    private static final long HEARTBEAT_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** RocketMQ's brokers repeat their registration as often. It restores routes that were deleted by mistake. */
    private static final long REPEAT_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** This keeps a request's body far below what a name server accepts. */
    private static final int TOPICS_PER_REQUEST = 2000;

    private static final long LOOKUP_MILLIS = 1000;
    private static final int MAX_LOOKUPS = 10_000;

    private final Endpoint server;
    private final NameServerConfig settings;
    private final BrokerIdentity own;
    private final LocalRoutes local;
    private final Thread thread = new Thread(this::run, "keel-registrar");
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Map<String, CompletableFuture<List<TopicRoute.Queues>>> lookups = new ConcurrentHashMap<>();
    private volatile NameServerConnection connection = new NameServerConnection();
    private volatile List<BrokerData> brokers = List.of();
    private volatile @Nullable String problem;
    private DataVersion version = new DataVersion(0, 0, System.currentTimeMillis());

    public NameServerRegistrar(Endpoint server, NameServerConfig settings, BrokerIdentity own, LocalRoutes local) {
        this.server = server;
        this.settings = settings;
        this.own = own;
        this.local = local;
    }

    void start(long term) {
        version = new DataVersion(0, term, version.timestamp());
        thread.setDaemon(true);
        thread.start();
    }

    public Endpoint server() {
        return server;
    }

    /** The brokers that the name server knows, or none while it does not respond. Callable from any thread. */
    public List<BrokerData> brokers() {
        return brokers;
    }

    /** The topic's queues as the name server has them; none if it does not respond within a second. Callable from any thread. */
    CompletableFuture<List<TopicRoute.Queues>> queuesOf(String topic) {
        if (problem != null || lookups.size() >= MAX_LOOKUPS) {
            return CompletableFuture.completedFuture(List.of());
        }
        return lookups.computeIfAbsent(
                topic,
                absent -> new CompletableFuture<List<TopicRoute.Queues>>()
                        .completeOnTimeout(List.of(), LOOKUP_MILLIS, TimeUnit.MILLISECONDS));
    }

    private void serveLookups() throws IOException {
        for (String topic : List.copyOf(lookups.keySet())) {
            CompletableFuture<List<TopicRoute.Queues>> lookup = Objects.requireNonNull(lookups.remove(topic));
            if (!lookup.isDone()) {
                Frame route = connection.ask(new TopicRequest(topic).encode(RequestCode.ROUTE));
                lookup.complete(
                        route.code() == ResponseCode.SUCCESS
                                ? TopicRoute.decode(route.body()).queues()
                                : List.of());
            }
        }
    }

    /** Why the last attempt has failed; null if it has not. Callable from any thread. */
    public @Nullable String problem() {
        return problem;
    }

    private void run() {
        try {
            do {
                try (NameServerConnection fresh = new NameServerConnection()) {
                    connection = fresh;
                    if (closed.getCount() > 0) {
                        fresh.connect(server, settings);
                        stayRegistered();
                    }
                } catch (IOException | MalformedFrameException | ProtocolException e) {
                    report(e);
                }
            } while (!closed.await(RETRY_MILLIS, TimeUnit.MILLISECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void report(Exception failure) {
        String cause = failure instanceof EOFException
                ? "it has closed the connection"
                : failure instanceof UnknownHostException ? "unknown host" : String.valueOf(failure.getMessage());
        if (!cause.equals(problem) && closed.getCount() > 0) {
            LOG.warn("Not registered with the name server {}: {}. Trying again each second", server, cause);
        }
        problem = cause;
        brokers = List.of();
    }

    private void stayRegistered() throws IOException {
        Map<String, LocalRoutes.Route> registered = Map.of();
        long registeredVersion = -1;
        long heartbeatNanos = System.nanoTime();
        long repeatNanos = heartbeatNanos + REPEAT_NANOS;
        while (closed.getCount() > 0) {
            long changes = local.version();
            if (changes != registeredVersion) {
                registered = register(registered, true);
                registeredVersion = changes;
            }
            long now = System.nanoTime();
            if (now - heartbeatNanos >= 0) {
                heartbeatNanos = now + HEARTBEAT_NANOS;
                if (connection
                        .call(own.encode(RequestCode.COMPARE_VERSION).body(version.encode()))
                        .bool("changed", true)) {
                    registered = register(Map.of(), true);
                } else if (now - repeatNanos >= 0) {
                    repeatNanos = now + REPEAT_NANOS;
                    var unused = register(Map.of(), false);
                }
                brokers = ClusterInfo.decode(connection
                                .call(Frame.request(RequestCode.CLUSTER_INFO))
                                .body())
                        .brokers();
                if (problem != null) {
                    LOG.info("Registered with the name server {}", server);
                    problem = null;
                }
            }
            serveLookups();
            connection.idle(WATCH_MILLIS);
        }
    }

    /**
     * Registers the topics that differ from {@code registered}, and returns all topics. Under an unchanged version, a
     * name server only adds what it lacks.
     */
    private Map<String, LocalRoutes.Route> register(Map<String, LocalRoutes.Route> registered, boolean newVersion)
            throws IOException {
        Map<String, LocalRoutes.Route> all = new HashMap<>();
        local.all().forEach(route -> all.put(route.topic(), route));
        List<LocalRoutes.Route> differing = all.values().stream()
                .filter(route -> !route.isUnchangedSince(registered.get(route.topic())))
                .toList();
        for (int from = 0; from < differing.size(); from += TOPICS_PER_REQUEST) {
            Map<String, TopicRoute.Queues> some = differing.stream()
                    .skip(from)
                    .limit(TOPICS_PER_REQUEST)
                    .collect(Collectors.toMap(
                            LocalRoutes.Route::topic, route -> RouteHandlers.queuesOf(route, own.name())));
            version = new DataVersion(
                    version.counter() + (newVersion ? 1 : 0), version.stateVersion(), version.timestamp());
            connection.call(new BrokerRegistration(own, version, some, HEARTBEAT_TIMEOUT_MILLIS).encode());
        }
        return all;
    }

    @Override
    public void close() throws IOException {
        closed.countDown();
        connection.close();
        try {
            thread.join(RETRY_MILLIS); // the thread may be blocked in a DNS look-up
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
