package io.keelmq.replication.internal;

import io.keelmq.store.internal.replica.StoreReplica;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Supplier;

/** What nodes ask each other, as Ratis's queries, and this node's answers. */
record PeerQueryHandler(Supplier<NodeStatus> standing, EntryApplier applier) {
    private static final int NOTHING = 0;
    private static final int STANDING = 1;
    private static final int BYTES = 2;
    private static final int SOUND_RECORDS = 3;
    private static final int PIECE_BYTES = 1 << 20;

    static byte[] forNothing() {
        return new byte[] {NOTHING};
    }

    static byte[] forStanding() {
        return new byte[] {STANDING};
    }

    static byte[] forBytes(long position, long end) {
        return forRange(BYTES, position, end);
    }

    static byte[] forSoundRecords(long position, long end) {
        return forRange(SOUND_RECORDS, position, end);
    }

    private static byte[] forRange(int kind, long position, long end) {
        return ByteBuffer.allocate(1 + 2 * Long.BYTES)
                .put((byte) kind)
                .putLong(position)
                .putLong(end)
                .array();
    }

    byte[] to(ByteBuffer question) throws IOException {
        int kind = question.get();
        return switch (kind) {
            case NOTHING -> new byte[0];
            case STANDING -> standing.get().encode();
            case BYTES -> {
                long position = question.getLong();
                yield store().bytes(position, (int) Math.min(PIECE_BYTES, question.getLong() - position));
            }
            case SOUND_RECORDS -> store().validRecords(question.getLong(), question.getLong(), PIECE_BYTES);
            default -> throw new IOException("this version does not know the question " + kind);
        };
    }

    private StoreReplica store() throws IOException {
        StoreReplica replica = applier.replica();
        if (replica == null) {
            throw new IOException("its store is closed just now");
        }
        return replica;
    }
}
