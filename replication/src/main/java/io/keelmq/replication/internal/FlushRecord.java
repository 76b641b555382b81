package io.keelmq.replication.internal;

import io.keelmq.store.internal.state.FieldCodec;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.zip.CRC32;

/**
 * Records how far the Raft log is known to be flushed, with a copy of the term and the vote. Ratis's own files cannot
 * distinguish a torn last write from damage to entries that this node has acknowledged.
 *
 * @param index the last flushed entry; -1 for none
 * @param votedFor empty if the node has not voted in this term
 */
record FlushRecord(long index, long term, String votedFor) {
    static final FlushRecord NONE = new FlushRecord(-1, 0, "");

    FlushRecord withIndex(long newIndex) {
        return new FlushRecord(newIndex, term, votedFor);
    }

    /** Less than one disk sector, so a power cut leaves the old record or the new one. */
    byte[] encode() {
        FieldCodec out = new FieldCodec().putLong(index).putLong(term).putText(votedFor);
        out.putInt(checksum(out.copy(0, out.size()), out.size()));
        return out.copy(0, out.size());
    }

    /** Returns empty if the record is damaged. The remains of an older, longer record may follow a valid one. */
    static Optional<FlushRecord> decode(byte[] content) {
        ByteBuffer in = ByteBuffer.wrap(content);
        int fixedBytes = 2 * Long.BYTES + Integer.BYTES;
        int voteBytes = content.length < fixedBytes ? -1 : in.getInt(2 * Long.BYTES);
        if (voteBytes < 0
                || voteBytes > content.length - fixedBytes - Integer.BYTES
                || in.getInt(fixedBytes + voteBytes) != checksum(content, fixedBytes + voteBytes)) {
            return Optional.empty();
        }
        return Optional.of(new FlushRecord(in.getLong(), in.getLong(), FieldCodec.getText(in)));
    }

    private static int checksum(byte[] content, int length) {
        CRC32 crc = new CRC32();
        crc.update(content, 0, length);
        return (int) crc.getValue();
    }
}
