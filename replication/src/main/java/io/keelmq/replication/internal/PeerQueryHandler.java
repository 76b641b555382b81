package io.keelmq.replication.internal;

import io.keelmq.store.internal.replica.StoreReplica;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Supplier;

/**
 * Encodes the queries that nodes send each other through Ratis, and responds to them: node status and CommitLog ranges.
 */
record PeerQueryHandler(Supplier<NodeStatus> status, EntryApplier applier) {
    private static final int PING = 0;
    private static final int STATUS = 1;
    private static final int BYTES = 2;
    private static final int INTACT_RECORDS = 3;
    private static final int CHUNK_BYTES = 1 << 20;

    static byte[] pingQuery() {
        return new byte[] {PING};
    }

    static byte[] statusQuery() {
        return new byte[] {STATUS};
    }

    static byte[] bytesQuery(long position, long end) {
        return rangeQuery(BYTES, position, end);
    }

    static byte[] intactRecordsQuery(long position, long end) {
        return rangeQuery(INTACT_RECORDS, position, end);
    }

    private static byte[] rangeQuery(int kind, long position, long end) {
        return ByteBuffer.allocate(1 + 2 * Long.BYTES)
                .put((byte) kind)
                .putLong(position)
                .putLong(end)
                .array();
    }

    byte[] respond(ByteBuffer query) throws IOException {
        int kind = query.get();
        return switch (kind) {
            case PING -> new byte[0];
            case STATUS -> status.get().encode();
            case BYTES -> {
                long position = query.getLong();
                yield store().bytes(position, (int) Math.min(CHUNK_BYTES, query.getLong() - position));
            }
            case INTACT_RECORDS -> store().validRecords(query.getLong(), query.getLong(), CHUNK_BYTES);
            default -> throw new IOException("this version does not know the query type " + kind);
        };
    }

    private StoreReplica store() throws IOException {
        StoreReplica replica = applier.replica();
        if (replica == null) {
            throw new IOException("its store is currently closed");
        }
        return replica;
    }
}
