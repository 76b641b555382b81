package io.keelmq.client.internal.consume;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Commits the positions of a consumer's queues to its offset store. Thread-safe. Commits are serialized, so that an
 * older offset never overwrites a newer one.
 */
final class OffsetCommitter {
    private final PrefetchBuffers buffers;
    private final OffsetStore offsetStore;
    private final boolean automatic;

    OffsetCommitter(PrefetchBuffers buffers, OffsetStore offsetStore, boolean automatic) {
        this.buffers = buffers;
        this.offsetStore = offsetStore;
        this.automatic = automatic;
    }

    void commitIfAutomatic(List<QueueBuffer> which) throws IOException {
        if (automatic) {
            commit(which);
        }
    }

    synchronized void commit(List<QueueBuffer> which) throws IOException {
        Map<QueueBuffer, Long> offsets = buffers.offsetsToCommit(which, !automatic);
        PerBroker.forEach(offsets.keySet(), buffer -> buffer.queue, (broker, ofBroker) -> {
            offsetStore.store(ofBroker.stream().collect(Collectors.toMap(buffer -> buffer.queue, offsets::get)));
            ofBroker.forEach(buffer -> buffers.committed(buffer, Objects.requireNonNull(offsets.get(buffer))));
        });
    }
}
