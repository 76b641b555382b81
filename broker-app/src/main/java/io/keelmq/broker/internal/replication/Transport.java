package io.keelmq.broker.internal.replication;

import java.io.IOException;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcFactory;
import org.apache.ratis.grpc.server.GrpcLogAppender;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.server.raftlog.RaftLogIOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ratis's gRPC, which it loads by this name. In version 3.2.2 the thread that sends to a follower dies at the edge of the purged
 * log, and none replaces it until the next election.
 */
public final class Transport implements RpcType {
    private static final Logger LOG = LoggerFactory.getLogger(Transport.class);

    @Override
    public String name() {
        return Transport.class.getName();
    }

    @Override
    public RpcFactory newFactory(Parameters parameters) {
        return new GrpcFactory(parameters) {
            @Override
            public LogAppender newLogAppender(RaftServer.Division server, LeaderState state, FollowerInfo follower) {
                return new Sender(server, state, follower);
            }
        };
    }

    private static final class Sender extends GrpcLogAppender {
        Sender(RaftServer.Division server, LeaderState state, FollowerInfo follower) {
            super(server, state, follower);
        }

        /** Ratis needs the entry before the first that it sends. Without that, the follower counts as one that needs a snapshot. */
        @Override
        public AppendEntriesRequestProto newAppendEntriesRequest(long callId, boolean heartbeat)
                throws RaftLogIOException {
            try {
                return super.newAppendEntriesRequest(callId, heartbeat);
            } catch (RaftLogIOException | RuntimeException e) {
                long first = getRaftLog().getStartIndex();
                if (first <= 0 || getFollower().getNextIndex() > first) {
                    throw e;
                }
                getFollower().setNextIndex(first - 1);
                return super.newAppendEntriesRequest(callId, true);
            }
        }

        @Override
        public void run() throws IOException {
            try {
                super.run();
            } catch (IOException | RuntimeException e) {
                if (isRunning()) {
                    Transport.LOG.warn(
                            "Ratis cannot send to {} until the next election: {}", getFollowerId(), Causes.describe(e));
                    getLeaderState()
                            .onFollowerTerm(
                                    getFollower(), getServer().getInfo().getCurrentTerm() + 1); // which starts one
                }
                throw e;
            }
        }
    }
}
