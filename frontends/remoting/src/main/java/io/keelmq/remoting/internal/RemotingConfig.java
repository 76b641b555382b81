package io.keelmq.remoting.internal;

import io.keelmq.message.internal.Host;
import io.keelmq.remoting.internal.connection.FrameLimits;
import io.keelmq.remoting.internal.nameservice.NameServerConfig;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds the settings of the remoting front end, with the ports as they are bound.
 *
 * @param addresses what routes tell the clients of each listener, the usual one first
 * @param storeHost the address that is part of offset ids
 * @param leaderTls how a follower connects to its leader, or null for a plain connection
 */
public record RemotingConfig(
        String clusterName,
        String brokerName,
        List<String> addresses,
        Host storeHost,
        FrameLimits limits,
        NameServerConfig nameServers,
        NameServerConfig.@Nullable Trust leaderTls) {}
