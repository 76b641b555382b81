package io.keelmq.broker.internal;

import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.state.TopicConfig;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;

/**
 * Everything that a broker is told at start.
 *
 * @param store its store host is replaced by the advertised address and the bound port
 * @param advertisedAddress {@code brokerIP1}: what routes and offset ids tell clients to connect to
 * @param listenPort 0 for a free port; the VIP port lies two below it
 * @param nameServicePort 0 for a free port
 * @param defaultTopicQueues the most queues that a topic gets when a send creates it
 * @param maxMessageBytes the largest body, or batch, as sent
 * @param brokerPermission 4 read, 2 write
 * @param syncFlushTimeout a send whose force took longer is answered with "flush timed out"
 * @param eventLoops 0 for one per CPU
 */
public record BrokerConfig(
        StoreConfig store,
        String clusterName,
        String brokerName,
        InetAddress bindAddress,
        InetAddress advertisedAddress,
        int listenPort,
        int nameServicePort,
        Http http,
        boolean autoCreateTopics,
        boolean autoCreateGroups,
        int defaultTopicQueues,
        int maxMessageBytes,
        int brokerPermission,
        DeliverySwitches delivery,
        Duration syncFlushTimeout,
        int eventLoops) {

    /**
     * The listener of the console, the API and the metrics.
     *
     * @param port 0 for a free port
     * @param allowedHosts the names, in lower case, under which it answers beside addresses and localhost
     */
    public record Http(int port, Set<String> allowedHosts) {}

    public static BrokerConfig defaults(Path storeRoot) {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        return new BrokerConfig(
                StoreConfig.defaults(storeRoot),
                "DefaultCluster",
                "broker-a",
                loopback,
                loopback,
                10911,
                9876,
                new Http(8090, Set.of()),
                true,
                true,
                8,
                4 << 20,
                TopicConfig.PERM_READ | TopicConfig.PERM_WRITE,
                DeliverySwitches.DEFAULT,
                Duration.ofSeconds(5),
                0);
    }

    public BrokerConfig withStore(StoreConfig value) {
        return new BrokerConfig(
                value,
                clusterName,
                brokerName,
                bindAddress,
                advertisedAddress,
                listenPort,
                nameServicePort,
                http,
                autoCreateTopics,
                autoCreateGroups,
                defaultTopicQueues,
                maxMessageBytes,
                brokerPermission,
                delivery,
                syncFlushTimeout,
                eventLoops);
    }

    public BrokerConfig withPorts(int broker, int nameService, int httpPort) {
        return new BrokerConfig(
                store,
                clusterName,
                brokerName,
                bindAddress,
                advertisedAddress,
                broker,
                nameService,
                new Http(httpPort, http.allowedHosts()),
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
