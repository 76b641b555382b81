package io.keelmq.replication.internal;

import io.keelmq.store.internal.replica.StoreReplica;
import io.keelmq.store.internal.simulation.Violation;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Works out from the committed entries which bytes every CommitLog must have. It shares no rule with the product. */
final class CommittedLogModel {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private long epoch;

    void add(RaftEntry entry) {
        if (entry instanceof RaftEntry.BeginEpoch begin) {
            epoch = begin.epoch().id();
        } else if (entry instanceof RaftEntry.Records records
                && records.epoch() == epoch
                && records.position() == end()) {
            ByteBuffer source = records.bytes().duplicate();
            byte[] copy = new byte[source.remaining()];
            source.get(copy);
            bytes.writeBytes(copy);
        }
    }

    long end() {
        return bytes.size();
    }

    /** Checks everything that a store counts as committed. */
    void compare(String node, StoreReplica replica) throws IOException {
        byte[] expected = bytes.toByteArray();
        long end = replica.commitPosition();
        Violation.unless(end <= end(), "%s counts %d bytes as committed, but only %d are", node, end, end());
        for (int at = 0; at < end; ) {
            byte[] found = replica.bytes(at, Integer.MAX_VALUE);
            int differs = Arrays.mismatch(found, 0, found.length, expected, at, at + found.length);
            Violation.unless(found.length > 0, "the CommitLog of %s has nothing at %d", node, at);
            Violation.unless(differs < 0, "the CommitLog of %s differs at %d", node, at + differs);
            at += found.length;
        }
    }
}
