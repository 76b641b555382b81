package io.keelmq.broker.internal.replication;

import io.keelmq.store.internal.state.Fields;
import java.nio.ByteBuffer;

/** What goes through the Raft log. */
sealed interface Entry {
    int BEGIN = 1;
    int RECORDS = 2;

    /** Ends the reign before it: what that still has under way comes to nothing. */
    record Begin(Founding founding, Reign reign) implements Entry {
        @Override
        public byte[] encode() {
            Fields out = new Fields().putByte(BEGIN);
            founding.writeTo(out);
            reign.writeTo(out);
            return out.copy(0, out.size());
        }
    }

    /** Whole records of the CommitLog. */
    record Records(long reign, long position, ByteBuffer bytes) implements Entry {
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

    byte[] encode();

    static Entry decode(ByteBuffer in) {
        int type = in.get();
        return switch (type) {
            case BEGIN -> new Begin(Founding.read(in), Reign.read(in));
            case RECORDS -> new Records(in.getLong(), in.getLong(), in.slice());
            default ->
                throw new IllegalArgumentException(
                        "the Raft log has an entry of the unknown type " + type + "; upgrade this node");
        };
    }
}
