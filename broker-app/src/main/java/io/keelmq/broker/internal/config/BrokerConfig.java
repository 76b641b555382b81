package io.keelmq.broker.internal.config;

import io.keelmq.core.internal.config.CoreConfig;
import io.keelmq.core.internal.config.DeliverySwitches;
import io.keelmq.remoting.internal.RemotingConfig;
import io.keelmq.remoting.internal.nameservice.NameServerConfig;
import io.keelmq.replication.internal.ReplicaSetConfig;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.state.TopicConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Holds all the settings from which a broker is built, and derives those of the core and the front ends.
 *
 * @param store its store host is replaced by that of the listeners, once they are bound
 * @param replicaSet null for a single broker
 * @param defaultTopicQueues the most queues that a topic gets when a send creates it
 * @param maxMessageBytes the largest body, or batch, as sent
 * @param brokerPermission 4 for reading, plus 2 for writing
 * @param syncFlushTimeout how long a send waits for its flush before the client is told that it is late
 * @param eventLoops 0 for one per CPU
 */
public record BrokerConfig(
        StoreConfig store,
        String clusterName,
        String brokerName,
        Listeners listeners,
        SecurityConfig security,
        Limits limits,
        NameServerConfig nameServers,
        @Nullable ReplicaSetConfig replicaSet,
        boolean autoCreateTopics,
        boolean autoCreateGroups,
        int defaultTopicQueues,
        int maxMessageBytes,
        int brokerPermission,
        DeliverySwitches delivery,
        Duration syncFlushTimeout,
        int eventLoops) {

    public static BrokerConfig defaults(Path storeRoot) {
        return new BrokerConfig(
                StoreConfig.defaults(storeRoot),
                "DefaultCluster",
                "broker-a",
                Listeners.onLoopback(10911, 9876, 8090),
                SecurityConfig.OFF,
                Limits.defaults(false),
                NameServerConfig.NONE,
                null,
                true,
                true,
                8,
                4 << 20,
                TopicConfig.PERM_READ | TopicConfig.PERM_WRITE,
                DeliverySwitches.DEFAULT,
                Duration.ofSeconds(5),
                0);
    }

    public CoreConfig forCore() {
        return new CoreConfig(
                clusterName,
                brokerName,
                store,
                autoCreateTopics,
                autoCreateGroups,
                defaultTopicQueues,
                maxMessageBytes,
                brokerPermission,
                delivery,
                syncFlushTimeout,
                limits.resources());
    }

    public RemotingConfig forRemoting() {
        ReplicaSetConfig.TlsFiles tls = replicaSet == null ? null : replicaSet.tls();
        NameServerConfig.Trust leaderTls = tls == null
                ? null
                : new NameServerConfig.Trust(
                        Objects.requireNonNullElse(tls.authorities(), tls.certificate()), tls.certificate(), tls.key());
        return new RemotingConfig(
                clusterName,
                brokerName,
                listeners.addresses(),
                listeners.storeHost(),
                limits.frames(),
                nameServers,
                leaderTls);
    }

    public String consoleUrl() {
        return (security.certificate() == null ? "http://" : "https://") + listeners.console() + "/";
    }

    public BrokerConfig withStore(StoreConfig value) {
        return with(value, listeners);
    }

    public BrokerConfig withPorts(int broker, int nameService, int httpPort) {
        return with(store, listeners.withPorts(broker, nameService, httpPort));
    }

    public BrokerConfig with(StoreConfig newStore, Listeners newListeners) {
        return new BrokerConfig(
                newStore,
                clusterName,
                brokerName,
                newListeners,
                security,
                limits,
                nameServers,
                replicaSet,
                autoCreateTopics,
                autoCreateGroups,
                defaultTopicQueues,
                maxMessageBytes,
                brokerPermission,
                delivery,
                syncFlushTimeout,
                eventLoops);
    }
}
