package io.keelmq.replication.internal;

import io.keelmq.store.internal.state.FieldCodec;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** What goes through the Raft log. */
sealed interface RaftEntry {
    int BEGIN = 1;
    int RECORDS = 2;
    int MARK = 3;

    /** Ends the reign before it: what that still has under way comes to nothing. */
    record BeginEpoch(ClusterIdentity founding, LeaderEpoch reign) implements RaftEntry {
        @Override
        public byte[] encode() {
            FieldCodec out = new FieldCodec().putByte(BEGIN);
            founding.writeTo(out);
            reign.writeTo(out);
            return out.copy(0, out.size());
        }
    }

    /** Whole records of the CommitLog. */
    record Records(long reign, long position, ByteBuffer bytes) implements RaftEntry {
        long end() {
            return position + bytes.remaining();
        }

        @Override
        public byte[] encode() {
            return ByteBuffer.allocate(1 + 2 * Long.BYTES + bytes.remaining())
                    .put((byte) RECORDS)
                    .putLong(reign)
                    .putLong(position)
                    .put(bytes.duplicate())
                    .array();
        }
    }

    /** Changes nothing. A node that has it has all before it, and Ratis's leader learns how far a node is only from what it sends. */
    record NoOp() implements RaftEntry {
        @Override
        public byte[] encode() {
            return new byte[] {MARK};
        }
    }

    byte[] encode();

    /** Null if it is from a later version. */
    static @Nullable RaftEntry decode(ByteBuffer in) {
        int type = in.get();
        if (type == RECORDS) {
            return new Records(in.getLong(), in.getLong(), in.slice());
        }
        RaftEntry entry =
                switch (type) {
                    case BEGIN -> new BeginEpoch(ClusterIdentity.read(in), LeaderEpoch.read(in));
                    case MARK -> new NoOp();
                    default -> null;
                };
        return in.hasRemaining() ? null : entry;
    }
}
