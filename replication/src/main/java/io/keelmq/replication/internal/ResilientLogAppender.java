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

/** Sends Raft entries to one follower, and works around the cases in which Ratis's appender stalls. */
final class ResilientLogAppender extends GrpcLogAppender {
    private static final Logger OWN_LOG = LoggerFactory.getLogger(ResilientLogAppender.class);

    /** How long Ratis may take to process a response that has arrived. */
    private static final int HANDLING_MILLIS = 200;

    /** How long a new leader tries to commit its first entry. A late response has long arrived by then. */
    private static final int FIRST_ENTRY_MILLIS = 10_000;

    private final Timestamp started = Timestamp.currentTime();

    /** Before this time no request can have timed out, so a request that is no longer pending has lost its response. */
    private final Timestamp firstTimeout;

    private @Nullable Timestamp unacknowledgedSince;
    private @Nullable Timestamp backSince;
    private boolean gaveUpOnFirstEntry;

    ResilientLogAppender(RaftServer.Division server, LeaderState state, FollowerInfo follower) {
        super(server, state, follower);
        firstTimeout = Timestamp.currentTime()
                .addTime(RaftServerConfigKeys.Rpc.requestTimeout(
                        server.getRaftServer().getProperties()));
    }

    @Override
    public AppendEntriesRequestProto newAppendEntriesRequest(long callId, boolean heartbeat) throws RaftLogIOException {
        watchLastEntry();
        watchFirstEntry();
        return super.newAppendEntriesRequest(callId, heartbeat);
    }

    /** A leader that never commits its first entry serves nobody, while its heartbeats keep others from taking over. */
    private void watchFirstEntry() {
        long last = getRaftLog().getNextIndex() - 1;
        if (!gaveUpOnFirstEntry
                && !getServer().getInfo().isLeaderReady()
                && started.elapsedTimeMs() > FIRST_ENTRY_MILLIS
                && getFollower().getMatchIndex() < last
                && getRaftLog().getLastCommittedIndex() < last) {
            gaveUpOnFirstEntry = true;
            startElection("it does not confirm the first entry of the term");
        }
    }

    /**
     * Detects a lost response to the last entry. Heartbeats do not carry the match index, so that entry would never
     * commit.
     */
    private void watchLastEntry() {
        if (!lastEntryIsUnacknowledged()) {
            unacknowledgedSince = null;
        } else if (unacknowledgedSince == null) {
            unacknowledgedSince = Timestamp.currentTime();
            backSince = null;
        } else if (backSince == null) {
            boolean back = getFollower().getLastRpcResponseTime().compareTo(unacknowledgedSince) > 0;
            backSince = back ? Timestamp.currentTime() : null;
        } else if (backSince.elapsedTimeMs() > HANDLING_MILLIS) {
            causeAnotherEntry(unacknowledgedSince.compareTo(firstTimeout) < 0);
            unacknowledgedSince = null;
        }
    }

    private boolean lastEntryIsUnacknowledged() {
        if (hasPendingDataRequests()) {
            return false;
        }
        long last = getRaftLog().getNextIndex() - 1;
        return getFollower().getNextIndex() > last
                && getFollower().getMatchIndex() < last
                && getRaftLog().getLastCommittedIndex() < last;
    }

    /** Causes a new entry, because the response to it also acknowledges the earlier ones. */
    private void causeAnotherEntry(boolean surelyLost) {
        if (getServer().getInfo().isLeaderReady()) {
            // Submitting takes the server's lock, so it must not run under this appender's lock.
            ForkJoinPool.commonPool().execute(() -> {
                var unused = new LocalRaftClient(getServer())
                        .call(new RaftEntry.NoOp().encode(), RaftClientRequest.writeRequestType());
            });
        } else if (surelyLost) {
            startElection("its response to the first entry of the term is lost");
        }
    }

    /**
     * Never lowers the next index to before the start of the log after a broken stream, because Ratis cannot recover
     * from that.
     */
    @Override
    protected LongUnaryOperator getNextIndexForError(long newNextIndex) {
        LongUnaryOperator lowered = super.getNextIndexForError(newNextIndex);
        long firstWithPrevious = getRaftLog().getStartIndex() + 1;
        return old -> Math.max(lowered.applyAsLong(old), Math.min(old, firstWithPrevious));
    }

    /**
     * Ratis restarts a failed appender as if its follower were new: from entry 0, and deaf to the follower's term. An
     * election replaces all appenders properly.
     */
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
