package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.pull.OffsetClient;
import io.keelmq.client.internal.route.TopicQueue;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Determines the offset at which a consumer starts each queue. A queue without a committed offset is read from its
 * beginning, so any other start position is committed first.
 */
public record StartOffsets(OffsetClient offsets, OffsetStore offsetStore, Instant position) {
    /**
     * Commits the start position in all queues of a topic, unless the group has read the topic before. Queue 0 of each
     * broker is committed last and marks completion, so a member that starts meanwhile does not mistake the other
     * queues for new ones.
     */
    public void storeStartPosition(List<TopicQueue> queues) throws IOException {
        if (position.equals(Instant.MIN) || offsetStore.mayHaveLostOffsets()) {
            return;
        }
        List<TopicQueue> firstQueues =
                queues.stream().filter(queue -> queue.id() == 0).toList();
        if (offsetStore.load(firstQueues).stream().allMatch(OptionalLong::isEmpty)) {
            fill(queues.stream().filter(queue -> queue.id() != 0).toList(), position);
            fill(firstQueues, position);
        }
    }

    /** Returns the offsets in the order of the queues. */
    List<Long> of(List<TopicQueue> queues) throws IOException {
        return fill(queues, Instant.MIN);
    }

    private List<Long> fill(List<TopicQueue> queues, Instant fallback) throws IOException {
        List<OptionalLong> known = offsetStore.load(queues);
        List<Integer> all = IntStream.range(0, queues.size()).boxed().toList();
        List<Long> filled = Futures.awaitEach(
                all,
                i -> known.get(i).isPresent()
                        ? CompletableFuture.completedFuture(known.get(i).getAsLong())
                        : offsets.at(queues.get(i), fallback));
        offsetStore.store(
                all.stream().filter(i -> known.get(i).isEmpty()).collect(Collectors.toMap(queues::get, filled::get)));
        return filled;
    }
}
