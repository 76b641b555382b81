package io.keelmq.core.internal.groups;

import io.keelmq.core.internal.metadata.MetadataWriter;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.OffsetKey;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Keeps the locks of ordered consumers in a group's log, so that the next leader gives their queues to nobody else. */
public record QueueLockStore(QueueLocks locks, MetadataStore metadata, MetadataWriter writer) {
    /** For a new leader. Each lock gets a full lease, as it is not known when it was last renewed. */
    public void restore() {
        metadata.locks().forEach(locks::restore);
    }

    /** Completes when the log says who holds these queues. */
    CompletableFuture<Void> store(QueueLockSpec request) {
        List<OffsetKey> queues = request.queues().stream()
                .map(queue -> new OffsetKey(request.group(), queue.topic(), queue.queueId()))
                .toList();
        return store(queues);
    }

    /** Takes out those that have run out. */
    public void sweep() {
        var unused = store(List.copyOf(metadata.locks().keySet()));
    }

    private CompletableFuture<Void> store(List<OffsetKey> queues) {
        // Always through the writer: the state shows a lock before a majority has it.
        return writer.submit(() -> metadata.putLocks(
                queues.stream().distinct().collect(Collectors.toMap(queue -> queue, locks::holderOf))));
    }
}
