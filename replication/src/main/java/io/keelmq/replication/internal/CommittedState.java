package io.keelmq.replication.internal;

import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.core.internal.cluster.Peer;
import io.keelmq.store.internal.state.FieldCodec;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Holds the replicated state as of one committed Raft entry, except the CommitLog's bytes. It is equal on every node.
 *
 * @param commitPosition the CommitLog offset up to which records are committed
 */
record CommittedState(
        long term,
        long index,
        ClusterIdentity identity,
        LeaderEpoch epoch,
        long commitPosition,
        List<Peer> members,
        TermHistory history) {
    static final CommittedState NOTHING =
            new CommittedState(0, -1, ClusterIdentity.NONE, LeaderEpoch.NONE, 0, List.of(), TermHistory.EMPTY);

    /** Whether the entry takes effect. Records of an earlier leader epoch, or that leave a gap, are ignored. */
    boolean accepts(RaftEntry entry) {
        if (entry instanceof RaftEntry.Records records) {
            return records.epoch() == epoch.id() && records.position() == commitPosition;
        }
        return !(entry instanceof RaftEntry.BeginEpoch begin)
                || !identity.exists()
                || identity.equals(begin.identity());
    }

    CommittedState after(long newTerm, long newIndex, RaftEntry entry) {
        if (entry instanceof RaftEntry.NoOp || !accepts(entry)) {
            return at(newTerm, newIndex);
        }
        if (entry instanceof RaftEntry.BeginEpoch begin) {
            return new CommittedState(
                    newTerm,
                    newIndex,
                    begin.identity(),
                    begin.epoch(),
                    Math.max(commitPosition, begin.identity().initialLogEnd()),
                    members,
                    historyIn(newTerm));
        }
        return new CommittedState(
                newTerm, newIndex, identity, epoch, ((RaftEntry.Records) entry).end(), members, historyIn(newTerm));
    }

    CommittedState at(long newTerm, long newIndex) {
        return new CommittedState(newTerm, newIndex, identity, epoch, commitPosition, members, historyIn(newTerm));
    }

    private TermHistory historyIn(long newTerm) {
        return newTerm > term ? history.with(term, index) : history;
    }

    /** Whether this state includes entries that the other state, of the same replica set, has discarded. */
    boolean hasDivergedFrom(CommittedState other) {
        return identity.exists() && other.term > term && other.history.excludes(term, index);
    }

    CommittedState with(List<Peer> newMembers) {
        return new CommittedState(term, index, identity, epoch, commitPosition, newMembers, history);
    }

    CommittedState with(TermHistory newHistory) {
        return new CommittedState(term, index, identity, epoch, commitPosition, members, newHistory);
    }

    boolean hasMember(String node) {
        return members.stream().anyMatch(member -> member.id().equals(node));
    }

    /** Omits the term history, which format 1 lacks. The enclosing structure appends it. */
    void writeTo(FieldCodec out) {
        identity.writeTo(out.putLong(term).putLong(index));
        epoch.writeTo(out);
        out.putLong(commitPosition).putList(members, CommittedState::writePeer);
    }

    static CommittedState read(ByteBuffer in) {
        return new CommittedState(
                in.getLong(),
                in.getLong(),
                ClusterIdentity.read(in),
                LeaderEpoch.read(in),
                in.getLong(),
                FieldCodec.getList(in, CommittedState::readPeer),
                TermHistory.EMPTY);
    }

    private static void writePeer(FieldCodec out, Peer peer) {
        out.putText(peer.id())
                .putText(peer.address().host())
                .putInt(peer.address().port());
    }

    private static Peer readPeer(ByteBuffer in) {
        return new Peer(FieldCodec.getText(in), new Endpoint(FieldCodec.getText(in), in.getInt()));
    }
}
