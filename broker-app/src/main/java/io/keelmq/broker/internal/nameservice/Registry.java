package io.keelmq.broker.internal.nameservice;

import io.keelmq.broker.internal.network.Connection;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.body.BrokerRegistration;
import io.keelmq.protocol.internal.body.DataVersion;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.request.BrokerIdentity;
import io.keelmq.store.internal.state.TopicConfig;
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
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The other brokers that have registered with this name service. One leaves with its connection, or by silence. A group's leader
 * leaves by silence only: without the group's queues, producers would send their keys elsewhere for the seconds of a failover. Any thread.
 */
public final class Registry {
    private static final Logger LOG = LoggerFactory.getLogger(Registry.class);
    private static final int MAX_ADDRESSES = 1000;
    private static final int MAX_ROUTES = 250_000;
    private static final long FAILOVER_NANOS = TimeUnit.SECONDS.toNanos(10);

    private record Replica(
            BrokerIdentity who, Connection connection, DataVersion version, long silenceNanos, long seenNanos) {
        /** Only one that was elected has a term, and others who may take its place. */
        boolean mayFailOver() {
            return version.stateVersion() > 0;
        }

        Replica seen(long nowNanos, long patienceNanos) {
            return new Replica(who, connection, version, patienceNanos, nowNanos);
        }
    }

    /** A master and its replicas, which share a name. */
    private static final class Known {
        final Map<Long, Replica> replicas = new TreeMap<>();
        final Map<String, TopicRoute.Queues> topics = new HashMap<>();

        BrokerData data() {
            Map<Long, String> addresses = new TreeMap<>();
            replicas.forEach((id, replica) -> addresses.put(id, replica.who().address()));
            BrokerIdentity first = replicas.values().iterator().next().who();
            return new BrokerData(first.cluster(), first.name(), addresses);
        }
    }

    /** A broker that has left the routes. */
    public record Absence(String broker, Duration duration) {}

    private record Departure(Set<String> topics, long nanos) {}

    private final Time time;
    private final Map<String, Departure> departed = new TreeMap<>();
    private final Map<String, Known> byName = new TreeMap<>();
    private final Set<Connection> watched = new HashSet<>();

    public Registry(Time time) {
        this.time = time;
    }

    /** On the connection's event loop. */
    synchronized void register(Connection connection, BrokerRegistration registration) {
        BrokerIdentity who = registration.broker();
        Known known = byName.getOrDefault(who.name(), new Known());
        Replica old = known.replicas.get(who.id());
        boolean moved = old != null && !old.who().address().equals(who.address());
        if (old != null
                && moved
                && old.version().stateVersion() > registration.version().stateVersion()) {
            throw refusal(who.name() + " is registered at " + old.who().address() + ", with a newer state");
        }
        Map<String, TopicRoute.Queues> topics =
                new HashMap<>(who.id() == BrokerData.MASTER ? registration.topics() : Map.of());
        topics.keySet().removeIf(name -> name.length() > Names.MAX_GROUP_TOPIC_LENGTH);
        if (old != null && !moved && old.version().equals(registration.version())) {
            topics.keySet().removeAll(known.topics.keySet()); // or what an operator has closed would open again
        }
        requireRoom(
                old == null ? 1 : 0,
                topics.keySet().stream()
                        .filter(name -> !known.topics.containsKey(name))
                        .count());
        known.topics.putAll(topics);
        known.replicas.values().removeIf(replica -> replica.who().address().equals(who.address()));
        known.replicas.put(
                who.id(),
                new Replica(
                        who,
                        connection,
                        registration.version(),
                        TimeUnit.MILLISECONDS.toNanos(registration.heartbeatTimeoutMillis()),
                        time.monotonicNanos()));
        byName.put(who.name(), known);
        departed.remove(who.name());
        if (old == null || moved) {
            LOG.info(
                    "{} has registered at {}{}",
                    who.name(),
                    who.address(),
                    old == null ? "" : ", in place of " + old.who().address());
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

    /** What it has last registered with; null if it is not registered. */
    synchronized @Nullable DataVersion versionOf(BrokerIdentity who) {
        Replica replica = find(who);
        return replica == null ? null : replica.version();
    }

    private @Nullable Replica find(BrokerIdentity who) {
        Known known = byName.get(who.name());
        return known == null
                ? null
                : known.replicas.values().stream()
                        .filter(replica -> replica.who().address().equals(who.address()))
                        .findAny()
                        .orElse(null);
    }

    synchronized void heardFrom(BrokerIdentity who) {
        Replica old = find(who);
        if (old != null) {
            Objects.requireNonNull(byName.get(who.name()))
                    .replicas
                    .put(old.who().id(), old.seen(time.monotonicNanos(), old.silenceNanos()));
        }
    }

    synchronized void unregister(BrokerIdentity who) {
        remove(
                replica -> replica.who().name().equals(who.name())
                        && replica.who().address().equals(who.address()),
                "it has said so");
    }

    private synchronized void disconnect(Connection connection) {
        if (watched.remove(connection)) {
            Predicate<Replica> gone = replica -> replica.connection().equals(connection);
            remove(gone.and(replica -> !replica.mayFailOver()), "its connection has closed");
            long now = time.monotonicNanos();
            byName.values()
                    .forEach(known -> known.replicas.replaceAll(
                            (id, replica) -> gone.test(replica) ? replica.seen(now, FAILOVER_NANOS) : replica));
        }
    }

    /** For when this node itself closes all connections, which says nothing about the brokers. */
    public synchronized void overlookDisconnects() {
        watched.clear();
    }

    public synchronized void expire() {
        long now = time.monotonicNanos();
        remove(replica -> now - replica.seenNanos() >= replica.silenceNanos(), "it has been silent");
    }

    private void remove(Predicate<Replica> leaves, String cause) {
        for (Known known : byName.values()) {
            for (Replica replica :
                    known.replicas.values().stream().filter(leaves).toList()) {
                known.replicas.remove(replica.who().id());
                LOG.info(
                        "{} at {} has left the routes, as {}",
                        replica.who().name(),
                        replica.who().address(),
                        cause);
            }
        }
        byName.forEach((name, known) -> {
            if (known.replicas.isEmpty() && departed.size() < MAX_ADDRESSES) {
                departed.put(name, new Departure(known.topics.keySet(), time.monotonicNanos()));
            }
        });
        byName.values().removeIf(known -> known.replicas.isEmpty());
    }

    /** Of the brokers that had this topic and have not come back, the one that has left last. */
    public synchronized Optional<Absence> absentFrom(String topic) {
        return departed.entrySet().stream()
                .filter(broker -> broker.getValue().topics().contains(topic))
                .map(broker -> new Absence(
                        broker.getKey(),
                        Duration.ofNanos(
                                time.monotonicNanos() - broker.getValue().nanos())))
                .min(Comparator.comparing(Absence::duration));
    }

    /** With no cluster, from all. */
    synchronized void deleteRoute(String topic, @Nullable String cluster) {
        of(cluster).forEach(known -> known.topics.remove(topic));
        departed.values().forEach(broker -> broker.topics().remove(topic));
    }

    /** Until the broker's topics change. Returns how many it has. */
    synchronized int setWritable(String brokerName, boolean writable) {
        Map<String, TopicRoute.Queues> topics = byName.getOrDefault(brokerName, new Known()).topics;
        topics.replaceAll((name, old) -> new TopicRoute.Queues(
                brokerName,
                old.readQueues(),
                old.writeQueues(),
                writable ? old.perm() | TopicConfig.PERM_WRITE : old.perm() & ~TopicConfig.PERM_WRITE,
                old.sysFlag()));
        return topics.size();
    }

    private Stream<Known> of(@Nullable String cluster) {
        return byName.values().stream()
                .filter(known -> cluster == null || known.data().cluster().equals(cluster));
    }

    /** By name. */
    public synchronized List<BrokerData> brokers() {
        return of(null).map(Known::data).toList();
    }

    synchronized TopicRoute routeOf(String topic) {
        List<Known> having =
                of(null).filter(known -> known.topics.containsKey(topic)).toList();
        return new TopicRoute(
                having.stream().map(Known::data).toList(),
                having.stream()
                        .map(known -> Objects.requireNonNull(known.topics.get(topic)))
                        .toList());
    }

    /** With no cluster, of all. */
    synchronized List<String> topicNames(@Nullable String cluster) {
        return of(cluster).flatMap(known -> known.topics.keySet().stream()).toList();
    }
}
