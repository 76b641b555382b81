package io.keelmq.replication.internal;

import java.io.IOException;
import java.util.concurrent.ForkJoinPool;
import java.util.function.LongUnaryOperator;
import org.apache.ratis.grpc.server.GrpcLogAppender;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.raftlog.RaftLogIOException;
import org.apache.ratis.util.Timestamp;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ratis's thread that sends to one follower, kept going where that of version 3.2.2 dies or waits for ever. */
final class ResilientLogAppender extends GrpcLogAppender {
    private static final Logger OWN_LOG = LoggerFactory.getLogger(ResilientLogAppender.class);

    /** An answer that has come may take this long to have its effect. */
    private static final int HANDLING_MILLIS = 200;

    /** Until then, a request that is no longer pending has not just timed out on a slow disk. */
    private final Timestamp firstTimeout;

    private @Nullable Timestamp unansweredSince;
    private @Nullable Timestamp backSince;

    ResilientLogAppender(RaftServer.Division server, LeaderState state, FollowerInfo follower) {
        super(server, state, follower);
        firstTimeout = Timestamp.currentTime()
                .addTime(RaftServerConfigKeys.Rpc.requestTimeout(
                        server.getRaftServer().getProperties()));
    }

    /** Ratis needs the entry before the first that it sends. Without that, the follower counts as one that needs a snapshot. */
    @Override
    public AppendEntriesRequestProto newAppendEntriesRequest(long callId, boolean heartbeat) throws RaftLogIOException {
        watchLastEntry();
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

    /** Acts if the follower answers again, but not about the last entry. Heartbeats do not tell Ratis how far it is. */
    private void watchLastEntry() {
        if (!lastEntryIsUnanswered()) {
            unansweredSince = null;
        } else if (unansweredSince == null) {
            unansweredSince = Timestamp.currentTime();
            backSince = null;
        } else if (backSince == null) {
            boolean back = getFollower().getLastRpcResponseTime().compareTo(unansweredSince) > 0;
            backSince = back ? Timestamp.currentTime() : null;
        } else if (backSince.elapsedTimeMs() > HANDLING_MILLIS) {
            bringAboutAnotherEntry(unansweredSince.compareTo(firstTimeout) < 0);
            unansweredSince = null;
        }
    }

    private boolean lastEntryIsUnanswered() {
        if (hasPendingDataRequests()) {
            return false;
        }
        long last = getRaftLog().getNextIndex() - 1;
        return getFollower().getNextIndex() > last
                && getFollower().getMatchIndex() < last
                && getRaftLog().getLastCommittedIndex() < last;
    }

    /** The answer to a later entry covers the earlier ones. */
    private void bringAboutAnotherEntry(boolean surelyLost) {
        if (getServer().getInfo().isLeaderReady()) {
            // Not under this sender's lock, as it takes the server's.
            ForkJoinPool.commonPool().execute(() -> {
                var unused = new LocalRaftClient(getServer())
                        .call(new RaftEntry.NoOp().encode(), RaftClientRequest.writeRequestType());
            });
        } else if (surelyLost) {
            startElection("its answer to the first entry of the term is lost");
        }
    }

    /** A broken stream says nothing about the follower's log, and from before the start of its own Ratis finds no way back. */
    @Override
    protected LongUnaryOperator getNextIndexForError(long newNextIndex) {
        LongUnaryOperator lowered = super.getNextIndexForError(newNextIndex);
        long firstWithPrevious = getRaftLog().getStartIndex() + 1;
        return old -> Math.max(lowered.applyAsLong(old), Math.min(old, firstWithPrevious));
    }

    @Override
    public void run() throws IOException {
        try {
            super.run();
        } catch (IOException | RuntimeException e) {
            if (isRunning()) {
                startElection(Throwables.describe(e));
            }
            throw e;
        }
    }

    private void startElection(String cause) {
        OWN_LOG.warn("Ratis cannot send to {} until the next election: {}", getFollowerId(), cause);
        getLeaderState().onFollowerTerm(getFollower(), getServer().getInfo().getCurrentTerm() + 1);
    }
}
