package io.keelmq.broker.internal.replication;

import java.io.IOException;
import java.util.concurrent.ForkJoinPool;
import java.util.function.LongUnaryOperator;
import org.apache.ratis.grpc.server.GrpcLogAppender;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.raftlog.RaftLogIOException;
import org.apache.ratis.util.Timestamp;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ratis's thread that sends to one follower, kept going where that of version 3.2.2 dies or waits for ever. */
final class Sender extends GrpcLogAppender {
    private static final Logger OWN_LOG = LoggerFactory.getLogger(Sender.class);

    /** An answer that has come may take this long to have its effect. */
    private static final int HANDLING_MILLIS = 200;

    private long unansweredIndex = -1;
    private Timestamp unansweredSince = Timestamp.currentTime();

    Sender(RaftServer.Division server, LeaderState state, FollowerInfo follower) {
        super(server, state, follower);
    }

    /** Ratis needs the entry before the first that it sends. Without that, the follower counts as one that needs a snapshot. */
    @Override
    public AppendEntriesRequestProto newAppendEntriesRequest(long callId, boolean heartbeat) throws RaftLogIOException {
        if (lastAnswerIsLost()) {
            bringAboutAnotherEntry();
        }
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

    /** Whether the follower answers again, while the last entry still waits for its word. Heartbeats do not bring that. */
    private boolean lastAnswerIsLost() {
        if (hasPendingDataRequests()) {
            return false;
        }
        long last = getRaftLog().getNextIndex() - 1;
        if (getFollower().getNextIndex() <= last
                || getFollower().getMatchIndex() >= last
                || getRaftLog().getLastCommittedIndex() >= last) {
            return false;
        }
        if (unansweredIndex != last) {
            unansweredIndex = last;
            unansweredSince = Timestamp.currentTime();
        } else if (getFollower().getLastRpcResponseTime().compareTo(unansweredSince) > 0
                && unansweredSince.elapsedTimeMs() > HANDLING_MILLIS) {
            unansweredIndex = -1;
            return true;
        }
        return false;
    }

    /** Not the same one again: a follower confirms an entry that it knows without waiting for its disk. */
    private void bringAboutAnotherEntry() {
        if (getServer().getInfo().isLeaderReady()) {
            // Not under this sender's lock, as it takes the server's.
            ForkJoinPool.commonPool().execute(() -> {
                var unused =
                        new Caller(getServer()).call(new Entry.Mark().encode(), RaftClientRequest.writeRequestType());
            });
        } else {
            startElection("its answer to the first entry of the term is lost");
        }
    }

    /** A broken stream says nothing about the follower's log, and from before the start of its own Ratis finds no way back. */
    @Override
    protected LongUnaryOperator getNextIndexForError(long newNextIndex) {
        LongUnaryOperator lowered = super.getNextIndexForError(newNextIndex);
        long first = getRaftLog().getStartIndex();
        return old -> Math.max(lowered.applyAsLong(old), Math.min(old, first));
    }

    @Override
    public void run() throws IOException {
        try {
            super.run();
        } catch (IOException | RuntimeException e) {
            if (isRunning()) {
                startElection(Causes.describe(e));
            }
            throw e;
        }
    }

    private void startElection(String cause) {
        OWN_LOG.warn("Ratis cannot send to {} until the next election: {}", getFollowerId(), cause);
        getLeaderState().onFollowerTerm(getFollower(), getServer().getInfo().getCurrentTerm() + 1);
    }
}
