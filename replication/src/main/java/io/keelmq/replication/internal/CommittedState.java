package io.keelmq.replication.internal;

import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.store.internal.state.FieldCodec;
import java.nio.ByteBuffer;
import java.util.List;

/** All that the Raft log says up to one entry, but for the bytes of the CommitLog. It is the same on every node. */
record CommittedState(
        long term,
        long index,
        ClusterIdentity founding,
        LeaderEpoch reign,
        long end,
        List<Peer> members,
        TermHistory history) {
    static final CommittedState NOTHING =
            new CommittedState(0, -1, ClusterIdentity.NONE, LeaderEpoch.NONE, 0, List.of(), TermHistory.EMPTY);

    /** An entry that does not fit has no effect. */
    boolean accepts(RaftEntry entry) {
        if (entry instanceof RaftEntry.Records records) {
            return records.reign() == reign.id() && records.position() == end;
        }
        return !(entry instanceof RaftEntry.BeginEpoch begin)
                || !founding.exists()
                || founding.equals(begin.founding());
    }

    CommittedState after(long newTerm, long newIndex, RaftEntry entry) {
        if (entry instanceof RaftEntry.NoOp || !accepts(entry)) {
            return at(newTerm, newIndex);
        }
        if (entry instanceof RaftEntry.BeginEpoch begin) {
            return new CommittedState(
                    newTerm,
                    newIndex,
                    begin.founding(),
                    begin.reign(),
                    Math.max(end, begin.founding().end()),
                    members,
                    historyIn(newTerm));
        }
        return new CommittedState(
                newTerm, newIndex, founding, reign, ((RaftEntry.Records) entry).end(), members, historyIn(newTerm));
    }

    CommittedState at(long newTerm, long newIndex) {
        return new CommittedState(newTerm, newIndex, founding, reign, end, members, historyIn(newTerm));
    }

    private TermHistory historyIn(long newTerm) {
        return newTerm > term ? history.with(term, index) : history;
    }

    /** Whether this state has entries that the other, of the same replica set, has gone on without. */
    boolean hasDivergedFrom(CommittedState other) {
        return founding.exists() && other.term > term && other.history.excludes(term, index);
    }

    CommittedState with(List<Peer> newMembers) {
        return new CommittedState(term, index, founding, reign, end, newMembers, history);
    }

    CommittedState with(TermHistory newHistory) {
        return new CommittedState(term, index, founding, reign, end, members, newHistory);
    }

    boolean hasMember(String node) {
        return members.stream().anyMatch(member -> member.id().equals(node));
    }

    /** Without the history, which the first release did not have. It follows at the end of whatever holds this. */
    void writeTo(FieldCodec out) {
        founding.writeTo(out.putLong(term).putLong(index));
        reign.writeTo(out);
        out.putLong(end).putList(members, CommittedState::writePeer);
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
