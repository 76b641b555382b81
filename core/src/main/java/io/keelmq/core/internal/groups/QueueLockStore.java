package io.keelmq.core.internal.groups;

import io.keelmq.core.internal.metadata.MetadataWriter;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.OffsetKey;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * Writes the queue locks of ordered consumers to a replica set's log, so that the next leader does not give their
 * queues to another consumer.
 */
public record QueueLockStore(QueueLocks locks, MetadataStore metadata, MetadataWriter writer) {
    /** Loads the locks on a new leader. Each gets a full lease, because the time of its last renewal is unknown. */
    public void restore() {
        metadata.locks().forEach(locks::restore);
    }

    /** Completes when the log records who holds these queues. */
    CompletableFuture<Void> store(QueueLockSpec request) {
        List<OffsetKey> queues = request.queues().stream()
                .map(queue -> new OffsetKey(request.group(), queue.topic(), queue.queueId()))
                .toList();
        return store(queues);
    }

    /** Removes the locks that have expired. */
    public void sweep() {
        var unused = store(List.copyOf(metadata.locks().keySet()));
    }

    private CompletableFuture<Void> store(List<OffsetKey> queues) {
        // This always queues behind the writer, because the metadata shows a lock before a majority has it.
        return writer.submit(() -> metadata.putLocks(
                queues.stream().distinct().collect(Collectors.toMap(queue -> queue, locks::holderOf))));
    }
}
