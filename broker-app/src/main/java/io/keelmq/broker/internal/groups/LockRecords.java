package io.keelmq.broker.internal.groups;

import io.keelmq.broker.internal.metadata.MetadataWriter;
import io.keelmq.protocol.internal.body.QueueLockRequest;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.OffsetKey;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Keeps the locks of ordered consumers in a group's log, so that the next leader gives their queues to nobody else. */
public record LockRecords(QueueLocks locks, MetadataStore metadata, MetadataWriter writer) {
    /** For a new leader. Each lock gets a full lease, as it is not known when it was last renewed. */
    public void restore() {
        metadata.locks().forEach(locks::restore);
    }

    /** Completes when the log says who holds these queues. */
    CompletableFuture<Void> record(QueueLockRequest request) {
        List<OffsetKey> queues = request.queues().stream()
                .map(queue -> new OffsetKey(request.group(), queue.topic(), queue.queueId()))
                .toList();
        return record(queues);
    }

    /** Takes out those that have run out. */
    public void sweep() {
        var unused = record(List.copyOf(metadata.locks().keySet()));
    }

    private CompletableFuture<Void> record(List<OffsetKey> queues) {
        // Always through the writer: the state shows a lock before a majority has it.
        return writer.submit(() -> metadata.putLocks(
                queues.stream().distinct().collect(Collectors.toMap(queue -> queue, locks::holderOf))));
    }
}
