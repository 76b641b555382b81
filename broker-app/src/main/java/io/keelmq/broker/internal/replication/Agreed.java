package io.keelmq.broker.internal.replication;

import io.keelmq.store.internal.state.Fields;
import java.nio.ByteBuffer;
import java.util.List;

/** All that the Raft log says up to one entry, but for the bytes of the CommitLog. It is the same on every node. */
record Agreed(
        long term, long index, Founding founding, Reign reign, long end, List<Peer> members, TermHistory history) {
    static final Agreed NOTHING = new Agreed(0, -1, Founding.NONE, Reign.NONE, 0, List.of(), TermHistory.EMPTY);

    /** An entry that does not fit has no effect. */
    boolean accepts(Entry entry) {
        if (entry instanceof Entry.Records records) {
            return records.reign() == reign.id() && records.position() == end;
        }
        return !(entry instanceof Entry.Begin begin) || !founding.exists() || founding.equals(begin.founding());
    }

    Agreed after(long newTerm, long newIndex, Entry entry) {
        if (entry instanceof Entry.Mark || !accepts(entry)) {
            return at(newTerm, newIndex);
        }
        if (entry instanceof Entry.Begin begin) {
            return new Agreed(
                    newTerm,
                    newIndex,
                    begin.founding(),
                    begin.reign(),
                    Math.max(end, begin.founding().end()),
                    members,
                    historyIn(newTerm));
        }
        return new Agreed(
                newTerm, newIndex, founding, reign, ((Entry.Records) entry).end(), members, historyIn(newTerm));
    }

    Agreed at(long newTerm, long newIndex) {
        return new Agreed(newTerm, newIndex, founding, reign, end, members, historyIn(newTerm));
    }

    private TermHistory historyIn(long newTerm) {
        return newTerm > term ? history.with(term, index) : history;
    }

    /** Whether this state has entries that the other, of the same replica set, has gone on without. */
    boolean hasDivergedFrom(Agreed other) {
        return founding.exists() && other.term > term && other.history.excludes(term, index);
    }

    Agreed with(List<Peer> newMembers) {
        return new Agreed(term, index, founding, reign, end, newMembers, history);
    }

    Agreed with(TermHistory newHistory) {
        return new Agreed(term, index, founding, reign, end, members, newHistory);
    }

    boolean hasMember(String node) {
        return members.stream().anyMatch(member -> member.id().equals(node));
    }

    /** Without the history, which the first release did not have. It follows at the end of whatever holds this. */
    void writeTo(Fields out) {
        founding.writeTo(out.putLong(term).putLong(index));
        reign.writeTo(out);
        out.putLong(end).putList(members, (fields, member) -> member.writeTo(fields));
    }

    static Agreed read(ByteBuffer in) {
        return new Agreed(
                in.getLong(),
                in.getLong(),
                Founding.read(in),
                Reign.read(in),
                in.getLong(),
                Fields.getList(in, Peer::read),
                TermHistory.EMPTY);
    }
}
