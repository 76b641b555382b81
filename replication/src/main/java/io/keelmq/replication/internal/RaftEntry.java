package io.keelmq.replication.internal;

import io.keelmq.store.internal.state.FieldCodec;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Defines the three kinds of entry in the Raft log, and their encoding. */
sealed interface RaftEntry {
    int BEGIN_EPOCH = 1;
    int RECORDS = 2;
    int NO_OP = 3;

    /** Starts a leader epoch. Records of the previous epoch that are still in flight will be ignored. */
    record BeginEpoch(ClusterIdentity identity, LeaderEpoch epoch) implements RaftEntry {
        @Override
        public byte[] encode() {
            FieldCodec out = new FieldCodec().putByte(BEGIN_EPOCH);
            identity.writeTo(out);
            epoch.writeTo(out);
            return out.copy(0, out.size());
        }
    }

    /** Carries whole CommitLog records, which start at this CommitLog offset. */
    record Records(long epoch, long position, ByteBuffer bytes) implements RaftEntry {
        long end() {
            return position + bytes.remaining();
        }

        @Override
        public byte[] encode() {
            return ByteBuffer.allocate(1 + 2 * Long.BYTES + bytes.remaining())
                    .put((byte) RECORDS)
                    .putLong(epoch)
                    .putLong(position)
                    .put(bytes.duplicate())
                    .array();
        }
    }

    /** Changes nothing. It serves as a barrier, and makes followers report their match index to the leader. */
    record NoOp() implements RaftEntry {
        @Override
        public byte[] encode() {
            return new byte[] {NO_OP};
        }
    }

    byte[] encode();

    /** Returns null for an entry that a later version of KeelMQ wrote. */
    static @Nullable RaftEntry decode(ByteBuffer in) {
        int type = in.get();
        if (type == RECORDS) {
            return new Records(in.getLong(), in.getLong(), in.slice());
        }
        RaftEntry entry =
                switch (type) {
                    case BEGIN_EPOCH -> new BeginEpoch(ClusterIdentity.read(in), LeaderEpoch.read(in));
                    case NO_OP -> new NoOp();
                    default -> null;
                };
        return in.hasRemaining() ? null : entry;
    }
}
