package io.keelmq.core.internal.cluster;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Tells the core about the other brokers of its cluster. The name service implements it. Thread-safe. */
public interface ClusterDirectory {
    /** The address is null while the broker has no leader. */
    record KnownBroker(
            String name, String cluster, @Nullable String address) {}

    /** Another name server that this broker registers with. The problem is null while that works. */
    record NameServerStatus(String address, @Nullable String problem) {}

    /** How many queues of a topic consumers may read on one broker. */
    record ReadableQueues(String broker, int count) {}

    /** A broker that has left the routes, and how long ago. */
    record Absence(String broker, Duration duration) {}

    String ownName();

    /** Sorted by name, and including this broker. */
    List<KnownBroker> brokers();

    List<NameServerStatus> nameServers();

    /** One entry for each broker that has the topic, sorted by name. */
    CompletableFuture<List<ReadableQueues>> queuesOf(String topic);

    /** Of the brokers that had the topic and have not come back, the one that left last. */
    Optional<Absence> absentFrom(String topic);
}
