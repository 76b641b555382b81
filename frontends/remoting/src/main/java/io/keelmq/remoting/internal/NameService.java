package io.keelmq.remoting.internal;

import io.keelmq.core.internal.cluster.LeaderLocator;
import io.keelmq.core.internal.metadata.KeyValueService;
import io.keelmq.core.internal.topics.LocalRoutes;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.request.BrokerIdentity;
import io.keelmq.remoting.internal.connection.HandlerTable;
import io.keelmq.remoting.internal.nameservice.BrokerRegistry;
import io.keelmq.remoting.internal.nameservice.KeyValueHandlers;
import io.keelmq.remoting.internal.nameservice.LeaderDirectory;
import io.keelmq.remoting.internal.nameservice.NameServiceCluster;
import io.keelmq.remoting.internal.nameservice.RegistryHandlers;
import io.keelmq.remoting.internal.nameservice.RouteHandlers;
import org.jspecify.annotations.Nullable;

/** Builds the parts of the built-in name server. The core needs its {@link #cluster} before the front end can be built. */
public final class NameService {
    private final RemotingConfig config;
    private final LocalRoutes local;
    private final BrokerRegistry registry;
    private final BrokerIdentity own;
    private final LeaderDirectory leader;
    private final NameServiceCluster cluster;

    public NameService(
            RemotingConfig config, LocalRoutes local, BrokerRegistry registry, @Nullable LeaderLocator replicaSet) {
        this.config = config;
        this.local = local;
        this.registry = registry;
        own = new BrokerIdentity(
                config.clusterName(),
                config.brokerName(),
                BrokerData.MASTER,
                config.addresses().get(0));
        leader = new LeaderDirectory(config.addresses(), replicaSet, local::catchUp);
        cluster = new NameServiceCluster(own, leader, registry, config.nameServers(), local);
    }

    public NameServiceCluster cluster() {
        return cluster;
    }

    void addTo(HandlerTable handlers, KeyValueService values) {
        new RouteHandlers(local, registry, own, leader).addTo(handlers);
        new RegistryHandlers(registry, own, leader).addTo(handlers);
        new KeyValueHandlers(values, leader, config.leaderTls()).addTo(handlers);
    }
}
