package io.keelmq.replication.internal;

import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcFactory;
import org.apache.ratis.grpc.server.GrpcServices;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;

/**
 * Plugs {@link ResilientLogAppender} and {@link DurableResponseInterceptor} into Ratis's gRPC transport. Ratis loads
 * this class by name.
 */
public final class GrpcTransport implements RpcType {
    @Override
    public String name() {
        return GrpcTransport.class.getName();
    }

    @Override
    public RpcFactory newFactory(Parameters parameters) {
        return new GrpcFactory(parameters) {
            @Override
            public LogAppender newLogAppender(RaftServer.Division server, LeaderState state, FollowerInfo follower) {
                return new ResilientLogAppender(server, state, follower);
            }

            @Override
            public GrpcServices newRaftServerRpc(RaftServer server) {
                return super.newRaftServerRpc(DurableResponseInterceptor.wrap(server, StandbyReason.in(parameters)));
            }
        };
    }
}
