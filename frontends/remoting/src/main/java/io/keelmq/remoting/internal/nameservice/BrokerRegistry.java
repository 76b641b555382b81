package io.keelmq.remoting.internal.nameservice;

import io.keelmq.core.internal.cluster.ClusterDirectory;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.body.BrokerRegistration;
import io.keelmq.protocol.internal.body.DataVersion;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.request.BrokerIdentity;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the routes of the other brokers that have registered with this name server. A broker is removed when its
 * connection closes or its heartbeats stop. The leader of a replica set is removed only by the timeout, because
 * producers would otherwise send their ordering keys elsewhere during a failover. Thread-safe.
 */
public final class BrokerRegistry {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerRegistry.class);
    private static final int PERM_WRITE = 2;
    private static final int MAX_ADDRESSES = 1000;
    private static final int MAX_ROUTES = 250_000;
    private static final long FAILOVER_NANOS = TimeUnit.SECONDS.toNanos(10);

    private record Replica(
            BrokerIdentity broker,
            ClientConnection connection,
            DataVersion version,
            long timeoutNanos,
            long seenNanos) {
        /** Only an elected leader registers with a term, and only it has other nodes that can replace it. */
        boolean mayFailOver() {
            return version.stateVersion() > 0;
        }

        Replica seen(long nowNanos, long timeoutNanos) {
            return new Replica(broker, connection, version, timeoutNanos, nowNanos);
        }
    }

    /** A master and its replicas, which share a name. */
    private static final class BrokerEntry {
        final Map<Long, Replica> replicas = new TreeMap<>();
        final Map<String, TopicRoute.Queues> topics = new HashMap<>();

        BrokerData data() {
            Map<Long, String> addresses = new TreeMap<>();
            replicas.forEach((id, replica) -> addresses.put(id, replica.broker().address()));
            BrokerIdentity first = replicas.values().iterator().next().broker();
            return new BrokerData(first.cluster(), first.name(), addresses);
        }
    }

    private record Departure(Set<String> topics, long nanos) {}

    private final LongSupplier nanoClock;
    private final Map<String, Departure> departed = new TreeMap<>();
    private final Map<String, BrokerEntry> byName = new TreeMap<>();
    private final Set<ClientConnection> watched = new HashSet<>();

    public BrokerRegistry(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
    }

    /** Runs on the connection's event loop. */
    synchronized void register(ClientConnection connection, BrokerRegistration registration) {
        BrokerIdentity broker = registration.broker();
        BrokerEntry known = byName.getOrDefault(broker.name(), new BrokerEntry());
        Replica old = known.replicas.get(broker.id());
        boolean moved = old != null && !old.broker().address().equals(broker.address());
        if (old != null
                && moved
                && old.version().stateVersion() > registration.version().stateVersion()) {
            throw refusal(broker.name() + " is registered at " + old.broker().address() + ", with a newer state");
        }
        Map<String, TopicRoute.Queues> topics =
                new HashMap<>(broker.id() == BrokerData.MASTER ? registration.topics() : Map.of());
        topics.keySet().removeIf(name -> name.length() > Names.MAX_GROUP_TOPIC_LENGTH);
        if (old != null && !moved && old.version().equals(registration.version())) {
            topics.keySet()
                    .removeAll(
                            known.topics.keySet()); // a repeated registration must not undo an operator's change of the
            // permissions
        }
        requireRoom(
                old == null ? 1 : 0,
                topics.keySet().stream()
                        .filter(name -> !known.topics.containsKey(name))
                        .count());
        known.topics.putAll(topics);
        known.replicas.values().removeIf(replica -> replica.broker().address().equals(broker.address()));
        known.replicas.put(
                broker.id(),
                new Replica(
                        broker,
                        connection,
                        registration.version(),
                        TimeUnit.MILLISECONDS.toNanos(registration.heartbeatTimeoutMillis()),
                        nanoClock.getAsLong()));
        byName.put(broker.name(), known);
        departed.remove(broker.name());
        if (old == null || moved) {
            LOG.info(
                    "{} has registered at {}{}",
                    broker.name(),
                    broker.address(),
                    old == null ? "" : ", in place of " + old.broker().address());
        }
        if (watched.add(connection)) {
            connection.onClose(() -> disconnect(connection));
        }
    }

    private void requireRoom(int addresses, long routes) {
        if (byName.values().stream().mapToInt(known -> known.replicas.size()).sum() + addresses > MAX_ADDRESSES
                || byName.values().stream()
                                        .mapToInt(known -> known.topics.size())
                                        .sum()
                                + routes
                        > MAX_ROUTES) {
            throw refusal("a name service takes " + MAX_ADDRESSES + " brokers, with " + MAX_ROUTES + " topics in all");
        }
    }

    private static ProtocolException refusal(String cause) {
        return new ProtocolException(ResponseCode.SYSTEM_ERROR, cause);
    }

    /** The version of the broker's last registration, or null if it is not registered. */
    synchronized @Nullable DataVersion versionOf(BrokerIdentity broker) {
        Replica replica = find(broker);
        return replica == null ? null : replica.version();
    }

    private @Nullable Replica find(BrokerIdentity broker) {
        BrokerEntry known = byName.get(broker.name());
        return known == null
                ? null
                : known.replicas.values().stream()
                        .filter(replica -> replica.broker().address().equals(broker.address()))
                        .findAny()
                        .orElse(null);
    }

    synchronized void heardFrom(BrokerIdentity broker) {
        Replica old = find(broker);
        if (old != null) {
            Objects.requireNonNull(byName.get(broker.name()))
                    .replicas
                    .put(old.broker().id(), old.seen(nanoClock.getAsLong(), old.timeoutNanos()));
        }
    }

    synchronized void unregister(BrokerIdentity broker) {
        remove(
                replica -> replica.broker().name().equals(broker.name())
                        && replica.broker().address().equals(broker.address()),
                "it has said so");
    }

    private synchronized void disconnect(ClientConnection connection) {
        if (watched.remove(connection)) {
            Predicate<Replica> gone = replica -> replica.connection().equals(connection);
            remove(gone.and(replica -> !replica.mayFailOver()), "its connection has closed");
            long now = nanoClock.getAsLong();
            byName.values()
                    .forEach(known -> known.replicas.replaceAll(
                            (id, replica) -> gone.test(replica) ? replica.seen(now, FAILOVER_NANOS) : replica));
        }
    }

    /** Call this before this node closes all its connections, which says nothing about the brokers' health. */
    public synchronized void ignoreDisconnects() {
        watched.clear();
    }

    public synchronized void expire() {
        long now = nanoClock.getAsLong();
        remove(replica -> now - replica.seenNanos() >= replica.timeoutNanos(), "it has been silent");
    }

    private void remove(Predicate<Replica> leaves, String cause) {
        for (BrokerEntry known : byName.values()) {
            for (Replica replica :
                    known.replicas.values().stream().filter(leaves).toList()) {
                known.replicas.remove(replica.broker().id());
                LOG.info(
                        "{} at {} has left the routes, as {}",
                        replica.broker().name(),
                        replica.broker().address(),
                        cause);
            }
        }
        byName.forEach((name, known) -> {
            if (known.replicas.isEmpty() && departed.size() < MAX_ADDRESSES) {
                departed.put(name, new Departure(known.topics.keySet(), nanoClock.getAsLong()));
            }
        });
        byName.values().removeIf(known -> known.replicas.isEmpty());
    }

    /** Of the brokers that had this topic and have not come back, the one that has left last. */
    public synchronized Optional<ClusterDirectory.Absence> absentFrom(String topic) {
        return departed.entrySet().stream()
                .filter(broker -> broker.getValue().topics().contains(topic))
                .map(broker -> new ClusterDirectory.Absence(
                        broker.getKey(),
                        Duration.ofNanos(
                                nanoClock.getAsLong() - broker.getValue().nanos())))
                .min(Comparator.comparing(ClusterDirectory.Absence::duration));
    }

    /** A null cluster stands for all clusters. */
    synchronized void deleteRoute(String topic, @Nullable String cluster) {
        of(cluster).forEach(known -> known.topics.remove(topic));
        departed.values().forEach(broker -> broker.topics().remove(topic));
    }

    /** The change lasts until the broker's topics change. Returns how many topics it has. */
    synchronized int setWritable(String brokerName, boolean writable) {
        Map<String, TopicRoute.Queues> topics = byName.getOrDefault(brokerName, new BrokerEntry()).topics;
        topics.replaceAll((name, old) -> new TopicRoute.Queues(
                brokerName,
                old.readQueues(),
                old.writeQueues(),
                writable ? old.perm() | PERM_WRITE : old.perm() & ~PERM_WRITE,
                old.sysFlag()));
        return topics.size();
    }

    private Stream<BrokerEntry> of(@Nullable String cluster) {
        return byName.values().stream()
                .filter(known -> cluster == null || known.data().cluster().equals(cluster));
    }

    /** Sorted by name. */
    public synchronized List<BrokerData> brokers() {
        return of(null).map(BrokerEntry::data).toList();
    }

    synchronized TopicRoute routeOf(String topic) {
        List<BrokerEntry> having =
                of(null).filter(known -> known.topics.containsKey(topic)).toList();
        return new TopicRoute(
                having.stream().map(BrokerEntry::data).toList(),
                having.stream()
                        .map(known -> Objects.requireNonNull(known.topics.get(topic)))
                        .toList());
    }

    /** A null cluster stands for all clusters. */
    synchronized List<String> topicNames(@Nullable String cluster) {
        return of(cluster).flatMap(known -> known.topics.keySet().stream()).toList();
    }
}
